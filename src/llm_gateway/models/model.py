"""A model is a GGUF that the sidecar loads, or an OpenAI-compatible server that somebody else runs."""

import os
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import GatewayError
from . import gguf_file

_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)", re.IGNORECASE)
_MOST_BYTES_IN_A_TOKEN = 32  # On average over a text. Prose has about 4.
_FINGERPRINT_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Origin:
    """Where `pull` gets a built-in model."""

    repository: str
    size: int
    architecture: str
    convert: bool = False
    """The repository holds safetensors, not a GGUF."""


@dataclass(frozen=True, kw_only=True)
class _Named:
    name: str
    context: int
    slots: int = 4
    sampling: Mapping[str, float] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    is_weak: bool = False
    """Measured to label topics worse than the embedding model's classifier does."""

    @property
    def most_prompt_bytes(self) -> int:
        """No prompt that is longer can fit."""
        return self.context * _MOST_BYTES_IN_A_TOKEN

    def answers_to(self, name: str) -> bool:
        return name.strip().casefold() in {each.casefold() for each in (self.name, *self.aliases)}


@dataclass(frozen=True, kw_only=True)
class RemoteModel(_Named):
    url: str
    """Up to, and without, `/chat/completions`."""
    served_name: str
    key_variable: str | None = None

    @property
    def identity(self) -> object:
        """Tells it from other models, in stored progress."""
        return self.url, self.served_name


@dataclass(frozen=True, kw_only=True)
class LocalModel(_Named):
    path: Path
    flags: tuple[str, ...] = ()
    origin: Origin | None = None

    def answers_to(self, name: str) -> bool:
        return super().answers_to(name) or name.strip().casefold().removesuffix(".gguf") == self.path.stem.casefold()

    @property
    def files(self) -> list[Path]:
        """Every part of a split GGUF, or else the one file."""
        return [self.path.with_name(name) for name in parts_of(self.path.name)]

    @property
    def is_present(self) -> bool:
        return all(file.is_file() for file in self.files)

    @property
    def size(self) -> int | None:
        if self.is_present:
            return sum(file.stat().st_size for file in self.files)
        return self.origin.size if self.origin else None

    @property
    def architecture(self) -> str | None:
        return self.origin.architecture if self.origin else gguf_file.architecture(self.files[0])

    @property
    def identity(self) -> object:
        """Tells fine-tunes of one size apart, without reading gigabytes, and survives a move or a new download."""
        with self.files[-1].open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _FINGERPRINT_BYTES))
            return self.size, zlib.crc32(file.read())

    def check(self) -> None:
        """Raise unless every file is there and is a GGUF."""
        again = f"Run `llm-gateway pull {self.name}`" if self.origin else "Download it with `llm-gateway pull`"
        for file in self.files:
            if not file.is_file():
                raise GatewayError(f"The model {self.name} is not installed: {file} is missing. {again}.")
            try:
                with file.open("rb") as opened:
                    magic = opened.read(4)
            except OSError as error:
                raise GatewayError(f"{file} cannot be read: {error.strerror}. Check its permissions.") from error
            if magic != gguf_file.MAGIC:
                raise GatewayError(f"{file} is not a GGUF file: it begins with {magic!r}. Delete it. {again}.")


Model = LocalModel | RemoteModel


def parts_of(file_name: str) -> list[str]:
    if found := _PART.search(file_name):
        return [_PART.sub(f"-{n:05}-of-{found[2]}", file_name) for n in range(1, int(found[2]) + 1)]
    return [file_name]


def name_of(file_name: str) -> str | None:
    """The model that a file starts. None for a later part, a vision projector, a drafter or another kind of file."""
    lower, part = file_name.lower(), _PART.search(file_name)
    if (
        not lower.endswith(".gguf")
        or "mmproj" in lower
        or lower.startswith((".", "mtp-"))
        or (part and int(part[1]) != 1)
    ):
        return None
    return _PART.sub("", file_name)[: -len(".gguf")]
