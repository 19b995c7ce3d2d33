"""Delimited text as rows."""

import re
from collections.abc import Iterator

from .passage import Passage
from .tiling import LINES, Opening, tile

# A quoted cell may span lines. It opens and closes beside a delimiter, so a stray quote joins no rows.
_QUOTED = r'(?<![^,;|\t\n])"(?:[^"]{1,4000}+|""){0,200}+"(?![^,;|\t\r\n])'
_ROW = re.compile(rf'(?!\Z)(?:[^"\n]++|{_QUOTED}|")*+\n*+')


def split_table(text: str) -> list[Passage]:
    return tile(text, _openings(text), LINES)


def _openings(text: str) -> Iterator[Opening]:
    first = text.partition("\n")[0]
    delimiter = max(",\t;|", key=first.count)
    delimiters = first.count(delimiter)
    for row in _ROW.finditer(text):
        start = row.start()
        lines = row[0].rstrip("\n").split("\n")
        # Lines that each have all their cells are rows, between two stray quotes.
        if len(lines) > 1 and delimiters and all(line.count(delimiter) >= delimiters for line in lines):
            for line in lines:
                yield Opening(start)
                start += len(line) + 1
        else:
            yield Opening(start)
