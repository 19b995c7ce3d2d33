"""A GGUF's header.

The gguf library's reader builds an array for every token of the vocabulary, which takes many seconds.
"""

import math
import mmap
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MAGIC = b"GGUF"

_ARCHITECTURE = "general.architecture"
_STRING, _ARRAY = 8, 9
_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_LONGEST_LIST = 1000  # More than any model has layers. What is longer belongs to the vocabulary.
_DAMAGE = (struct.error, KeyError, ValueError, OverflowError, RecursionError)


@dataclass(frozen=True)
class Header:
    values: dict[str, Any]
    tensor_bytes: dict[str, int]
    is_whole: bool
    """Whether the file holds all the tensors."""

    def of_architecture(self, key: str, default: Any = None) -> Any:
        return self.values.get(f"{self.values.get(_ARCHITECTURE)}.{key}", default)


def read(path: Path) -> Header | None:
    """None if it is damaged."""
    with suppress(*_DAMAGE), _parsing(path) as parser:
        values, sizes, end = dict(parser.entries()), {}, 0
        from gguf.constants import GGML_QUANT_SIZES  # It brings numpy.

        blocks = {int(kind): sizes for kind, sizes in GGML_QUANT_SIZES.items()}
        for _ in range(parser.tensors):
            name = parser.value(_STRING)
            weights = math.prod([parser.number("Q") for _ in range(parser.number("I"))])
            per_block, block_bytes = blocks.get(parser.number("I"), (1, 0))
            sizes[name] = weights // per_block * block_bytes
            end = max(end, parser.number("Q") + sizes[name])
        return Header(values, sizes, parser.position + end <= len(parser.data))
    return None


def architecture(path: Path) -> str | None:
    with suppress(*_DAMAGE), _parsing(path) as parser:
        return next((str(value) for key, value in parser.entries() if key == _ARCHITECTURE), None)
    return None


def stub(architecture: str) -> bytes:
    """A GGUF that holds only its architecture's name."""

    def string(text: str) -> bytes:
        return struct.pack("<Q", len(text.encode())) + text.encode()

    start = struct.pack("<4sIQQ", MAGIC, 3, 0, 1)  # Version 3, no tensors, one key.
    return (start + string(_ARCHITECTURE) + struct.pack("<I", _STRING) + string(architecture)).ljust(256, b"\0")


class _HeaderReader:
    def __init__(self, data: mmap.mmap) -> None:
        self.data = data
        self.position = 8  # Past the magic and the version.
        self.tensors, self._keys = self.number("Q"), self.number("Q")

    def entries(self) -> Iterator[tuple[str, Any]]:
        return ((self.value(_STRING), self.value(self.number("I"))) for _ in range(self._keys))

    def number(self, code: str) -> Any:
        (value,) = struct.unpack_from(f"<{code}", self.data, self.position)
        self.position += struct.calcsize(code)
        return value

    def value(self, kind: int) -> Any:
        """None for a long list."""
        if kind == _STRING:
            length = self.number("Q")
            self.position += length
            return self.data[self.position - length : self.position].decode(errors="replace")
        if kind != _ARRAY:
            return self.number(_SCALARS[kind])
        kind, count = self.number("I"), self.number("Q")
        if count <= _LONGEST_LIST:
            return [self.value(kind) for _ in range(count)]
        if kind == _STRING:
            for _ in range(count):
                self.position += 8 + struct.unpack_from("<Q", self.data, self.position)[0]
        else:
            self.position += count * struct.calcsize(_SCALARS[kind])
        return None


@contextmanager
def _parsing(path: Path) -> Iterator[_HeaderReader]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield _HeaderReader(data)
