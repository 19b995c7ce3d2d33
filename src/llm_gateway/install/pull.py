"""Brings a model into `models/`."""

import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .. import catalog
from ..atomic import replacing
from ..catalog import Model
from ..errors import GatewayError
from ..progress import Progress
from ..sizes import human
from . import convert, hub
from .hub import RemoteFile
from .staging import exclusive, need_space


@dataclass(frozen=True)
class Pull:
    """A download that has been looked up, and can be put to the user before it begins."""

    model: Model
    files: list[RemoteFile]

    @property
    def size(self) -> int:
        """What is still to be downloaded."""
        return sum(file.missing_bytes(self._folder) for file in self._wanted)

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
                # Within the checkpoint's folder, a draft left by a killed run goes when the folder goes.
                with replacing(self._folder / self.model.path.name) as draft:
                    convert.convert(self._folder, draft, self.model.path.stem, progress)
                (self._folder / self.model.path.name).replace(self.model.path)
                shutil.rmtree(self._folder)

    @property
    def _converted_size(self) -> int:
        return self.model.source.size if self.model.source and self.model.source.convert else 0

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


def plan(model: Model) -> Pull:
    if model.source is None:
        raise GatewayError(f"{model.name} is a file of your own ({model.path}), with no place to download it from.")
    repository = model.source.repository
    files = hub.list_files(repository)
    if model.source.convert:
        return Pull(model, [file for file in files if file.path in convert.FILES])
    return Pull(model, _choose(repository, files, model.path.name))


def _choose(repository: str, files: list[RemoteFile], wanted: str) -> list[RemoteFile]:
    """All parts of the one GGUF that has this name."""
    models = [file for file in files if catalog.name_of(PurePosixPath(file.path).name)]
    matches = [file for file in models if PurePosixPath(file.path).name.casefold() == wanted.casefold()]
    if len(matches) != 1:
        raise GatewayError(f"{repository} has no {wanted}. It has: {', '.join(file.path for file in models)}.")
    parts = catalog.parts_of(matches[0].path)
    return [file for file in files if file.path in parts]
