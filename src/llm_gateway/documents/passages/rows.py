"""Delimited text as rows."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...errors import TooLargeError
from ..tables import dialects, records
from ..tables.header import Hints
from .passage import Passage
from .tiling import LINES, Opening, tile

_LINE = re.compile(r".*\n|.+")


def split_table(text: str) -> list[Passage]:
    return tile(text, _openings(text), LINES)


def _openings(text: str) -> Iterator[Opening]:
    def lines() -> Iterator[str]:
        return (line[0] for line in _LINE.finditer(text))

    start = 0
    with suppress(TooLargeError):  # What follows a quote that never closes is cut by size, as any long passage is.
        for record in records.read(lines(), dialects.sniff(lines, ",", Hints())):
            if record.cells:
                yield Opening(start)
            start += sum(map(len, record.lines))
