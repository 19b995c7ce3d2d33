"""Brings a model into `models/`."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import GatewayError
from ..models import catalog
from ..models.model import LocalModel, name_of, parts_of
from ..progress import Progress
from ..settings import Settings
from ..sizes import human
from ..storage.atomic import replacing
from . import hub
from .hub import RemoteFile
from .staging import exclusive, need_space

_CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


@dataclass(frozen=True)
class Pull:
    """A download that has been looked up, and can be put to the user before it begins."""

    model: LocalModel
    files: list[RemoteFile]
    unchecked: str | None = None
    """Why a model that is present could not be compared with its source."""

    @property
    def description(self) -> str:
        return f"the model {self.model.name}"

    @property
    def size(self) -> int:
        """What is still to be downloaded."""
        return sum(file.missing_bytes(self._folder) for file in self._wanted)

    def check_present(self, progress: Progress) -> None:
        """Many repositories use one file name, and fine-tunes of a model have one size too."""
        for file in () if self._converted_size else self.files:
            if (path := self._target(file)).exists():
                progress.say(f"checking {path.name}")
                if not file.is_at(path):
                    raise GatewayError(
                        f"{path} exists, and is not this file: its checksum is not the one that {file.repository} "
                        "has now. Rename or delete it, and pull again."
                    )

    def run(self, progress: Progress) -> None:
        with exclusive(self.model.path.parent):
            self._folder.mkdir(exist_ok=True)
            need_space(self._folder, self.size + self._converted_size)
            total, done = sum(file.size for file in self._wanted), 0
            note = f"downloading {self.model.name} ({human(total)})"
            for file in self._wanted:

                def on_size(size: int, before: int = done) -> None:
                    progress.count(note, before + size, total)

                on_size(file.size - file.missing_bytes(self._folder))
                hub.download(file, self._target(file), on_size)
                done += file.size
            if self._converted_size:
                from .convert import convert  # It imports numpy, which no other download needs.

                with replacing(self.model.path, is_locked=True) as draft:
                    convert(self._folder, draft, self.model.path.stem, progress)
                shutil.rmtree(self._folder)

    @property
    def _converted_size(self) -> int:
        return self.model.origin.size if self.model.origin and self.model.origin.convert else 0

    @property
    def _folder(self) -> Path:
        path = self.model.path
        return path.with_name(f".{path.stem}.checkpoint") if self._converted_size else path.parent

    @property
    def _wanted(self) -> list[RemoteFile]:
        return [file for file in self.files if not self._target(file).exists()]

    def _target(self, file: RemoteFile) -> Path:
        if len(self.files) == 1:
            return self.model.path
        return self._folder / PurePosixPath(file.path).name


def of_name(settings: Settings, name: str, progress: Progress) -> Pull:
    """A built-in model, or `owner/repo:file-or-quant`. Raises if another file is in its place."""
    pull = _of_repository(settings, name) if "/" in name else _of_catalog(settings, name)
    pull.check_present(progress)
    return pull


def of_model(model: LocalModel) -> Pull:
    if model.origin is None:
        raise GatewayError(f"{model.path} is missing. Say where it comes from: `llm-gateway pull OWNER/REPO:FILE`.")
    repository = model.origin.repository
    files = hub.list_files(repository)
    if model.origin.convert:
        return Pull(model, [file for file in files if file.path in _CHECKPOINT_FILES])
    return Pull(model, _choose(repository, files, model.path.name))


def _of_repository(settings: Settings, name: str) -> Pull:
    repository, _, wanted = name.partition(":")
    files = _choose(repository, hub.list_files(repository), wanted)
    path = settings.models_dir / PurePosixPath(files[0].path).name
    return Pull(LocalModel(name=name_of(path.name) or path.name, path=path, context=settings.ctx_size), files)


def _of_catalog(settings: Settings, name: str) -> Pull:
    model = catalog.find(settings, name)
    if not isinstance(model, LocalModel):
        raise GatewayError(f"{model.name} runs at {model.url}. There is nothing to download.")
    if not model.is_present:
        return of_model(model)
    model.check()
    if model.origin is None or model.origin.convert:  # No repository holds this file.
        return Pull(model, [])
    try:
        return of_model(model)
    except GatewayError as error:
        return Pull(model, [], unchecked=str(error))


def _choose(repository: str, files: list[RemoteFile], wanted: str) -> list[RemoteFile]:
    """All parts of the one GGUF that has this file name or quantisation."""
    models = {file.path: name for file in files if (name := name_of(PurePosixPath(file.path).name))}
    if not models:
        raise GatewayError(f"{repository} holds no GGUF model. Look for a repository whose name ends in GGUF.")
    word = re.escape(wanted)
    # Q4_0 must not match Q4_0_8_8, nor F16 match BF16.
    tests = (rf"(.*/)?{word}(\.gguf)?", rf".*(?<![a-z0-9]){word}(-\d+-of-\d+)?\.gguf", rf".*(?<![a-z0-9]){word}[-.].*")
    for test in tests if wanted else (".*",):
        if matches := [path for path in models if re.fullmatch(test, path, re.IGNORECASE)]:
            break
    if len(matches) != 1:
        raise GatewayError(
            f"{repository} has {'several files' if matches else 'no file'} for {wanted!r}. "
            f"Give {repository}:FILE, with one of: {', '.join(matches or models)}."
        )
    parts = parts_of(matches[0])
    return sorted((file for file in files if file.path in parts), key=lambda file: file.path)
