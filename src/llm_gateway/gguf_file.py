"""Tells whether a GGUF is whole, from its header alone.

The gguf library's reader builds an array for every token of the vocabulary, which takes many seconds.
"""

import math
import mmap
import struct
from pathlib import Path

from gguf.constants import GGML_QUANT_SIZES

_STRING, _ARRAY = 8, 9
_SCALAR_BYTES = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
_BLOCKS = {int(kind): sizes for kind, sizes in GGML_QUANT_SIZES.items()}


class _Header:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self.position = 8  # Past the magic and the version.

    def number(self, code: str) -> int:
        (value,) = struct.unpack_from(code, self._data, self.position)
        self.position += struct.calcsize(code)
        return int(value)

    def skip(self, kind: int, count: int = 1) -> None:
        if kind in _SCALAR_BYTES:
            self.position += _SCALAR_BYTES[kind] * count
            return
        for _ in range(count):
            if kind == _ARRAY:
                self.skip(self.number("<I"), self.number("<Q"))
            else:
                length = self.number("<Q")
                self.position += length


def is_whole(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        header, end = _Header(data), 0
        try:
            tensors, keys = header.number("<Q"), header.number("<Q")
            for _ in range(keys):
                header.skip(_STRING)
                header.skip(header.number("<I"))
            for _ in range(tensors):
                header.skip(_STRING)
                weights = math.prod([header.number("<Q") for _ in range(header.number("<I"))])
                per_block, block_bytes = _BLOCKS.get(header.number("<I"), (1, 0))
                end = max(end, header.number("<Q") + weights // per_block * block_bytes)
        except (struct.error, OverflowError, RecursionError):
            return False
        return header.position + end <= len(data)
