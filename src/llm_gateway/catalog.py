"""The models that have a name: the built-in ones, and every GGUF in `models/`."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .errors import GatewayError
from .settings import Settings

_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)", re.IGNORECASE)
_GEMMA_SAMPLING = {"temperature": 1.0, "top_p": 0.95, "top_k": 64, "min_p": 0.0}
_TINY_SAMPLING = {"temperature": 0.2, "top_p": 0.9}


@dataclass(frozen=True)
class Source:
    """Where `pull` gets a built-in model."""

    repository: str
    size: int
    convert: bool = False
    """The repository holds safetensors, not a GGUF."""


@dataclass(frozen=True)
class Model:
    name: str
    path: Path
    context: int
    slots: int = 4
    sampling: Mapping[str, float] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    source: Source | None = None

    @property
    def files(self) -> list[Path]:
        """Every part of a split GGUF, or else the one file."""
        return [self.path.with_name(name) for name in parts_of(self.path.name)]

    def check(self) -> None:
        """Raise unless every file is there and is a GGUF."""
        again = f"Run `llm-gateway pull {self.name}`" if self.source else "Download it with `llm-gateway pull`"
        for file in self.files:
            if not file.is_file():
                raise GatewayError(f"The model {self.name} is not installed: {file} is missing. {again}.")
            try:
                with file.open("rb") as opened:
                    magic = opened.read(4)
            except OSError as error:
                raise GatewayError(f"{file} cannot be read: {error.strerror}. Check its permissions.") from error
            if magic != b"GGUF":
                raise GatewayError(f"{file} is not a GGUF file: it begins with {magic!r}. Delete it. {again}.")


def parts_of(file_name: str) -> list[str]:
    if found := _PART.search(file_name):
        return [_PART.sub(f"-{n:05}-of-{found[2]}", file_name) for n in range(1, int(found[2]) + 1)]
    return [file_name]


def name_of(file_name: str) -> str | None:
    """The model that a file starts. None for a later part, a vision projector or another kind of file."""
    lower, part = file_name.lower(), _PART.search(file_name)
    if not lower.endswith(".gguf") or "mmproj" in lower or lower.startswith(".") or (part and int(part[1]) != 1):
        return None
    return _PART.sub("", file_name)[: -len(".gguf")]


def built_in(settings: Settings) -> list[Model]:
    folder, context = settings.models_dir, settings.ctx_size

    def gemma(name: str, file: str, source: Source, context: int = context, slots: int = 4) -> Model:
        return Model(name, folder / file, context, slots, _GEMMA_SAMPLING, (), (f"gemma-4-{name}",), source)

    return [
        gemma("e2b", "gemma-4-E2B_q4_0-it.gguf", Source("google/gemma-4-E2B-it-qat-q4_0-gguf", 3_300_000_000)),
        gemma("e4b", "gemma-4-E4B_q4_0-it.gguf", Source("google/gemma-4-E4B-it-qat-q4_0-gguf", 5_100_000_000)),
        # Any more context or slots, and it no longer fits in 8 GB.
        gemma(
            "12b",
            "gemma-4-12B-it-Q3_K_S.gguf",
            Source("bartowski/gemma-4-12B-it-GGUF", 5_700_000_000),
            4096,
            1,
        ),
        Model(
            "tiny",
            folder / "SmolLM2-360M-Instruct-Q8_0.gguf",
            min(context, 8192),
            sampling=_TINY_SAMPLING,
            source=Source("HuggingFaceTB/SmolLM2-360M-Instruct", 386_000_000, convert=True),
        ),
    ]


def known(settings: Settings) -> list[Model]:
    models = built_in(settings)
    named = {model.path.name for model in models}
    for file_name in sorted(os.listdir(settings.models_dir)) if settings.models_dir.is_dir() else ():
        if (name := name_of(file_name)) and file_name not in named:
            # Where a built-in model has this name, the file goes by its full one.
            name = file_name if any(_answers_to(model, name) for model in models) else name
            models.append(Model(name, settings.models_dir / file_name, settings.ctx_size))
    return models


def find(settings: Settings, name: str) -> Model:
    models = known(settings)
    exact = [model for model in models if model.name == name]
    for model in exact or models:
        if _answers_to(model, name):
            return model
    raise GatewayError(f"Unknown model {name[:100]!r}. Choose from: {', '.join(m.name for m in models)}.")


def _answers_to(model: Model, name: str) -> bool:
    names = (model.name, *model.aliases, model.path.name, model.path.stem)
    return name.strip().casefold() in {each.casefold() for each in names}
