"""CSV and TSV, whatever the separator."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from . import grid
from .table import Table

MAX_CELL_CHARS = 10_000_000

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    is_spaced: bool = False


def table(name: str, text: TextIO, usual_separator: str, column: str | None) -> Table:
    csv.field_size_limit(MAX_CELL_CHARS)
    hint = _EXCEL_HINT.fullmatch(text.readline())

    def lines() -> Iterator[str]:
        text.seek(0)
        return islice(iter(text.readline, ""), bool(hint), None)

    dialect = _Dialect(hint[1]) if hint else _sniff(list(islice(lines(), 2 * grid.SAMPLE_ROWS)), usual_separator)
    return grid.table(name, lambda: _records(lines(), dialect), column)


def _sniff(lines: list[str], usual: str) -> _Dialect:
    """csv.Sniffer is easily misled by prose. A separator is one that gives nearly every row as many cells."""

    def consistency(separator: str) -> tuple[float, bool, int]:
        widths = [len(cells) for cells in _records(lines, _Dialect(separator, True)) if grid.extent(cells)]
        counts = Counter(widths)
        width = max(counts, key=lambda each: (counts[each], each), default=0)
        if width < 2:
            return 0, False, 0
        table = widths[next(index for index, each in enumerate(widths) if each > 1) :]
        return round(table.count(width) / len(table), 1) + (widths[0] == width), separator == usual, width

    scores = {separator: consistency(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    first = next((line for line in lines if line.strip()), "")
    if scores[best][0] < 0.5:  # Ragged, or one column whose text may hold anything.
        best = max(_SEPARATORS, key=lambda separator: (first.count(separator), separator == usual))
        return _Dialect(best if best in first else _NO_SEPARATOR)
    header = next(line for line in lines if best in line)
    is_spaced = best != "\t" and header.count(f"{best} ") == header.count(best)
    if is_spaced and best not in first and len(first.split()) == 1:  # A lone heading, over prose with commas in it.
        return _Dialect(_NO_SEPARATOR)
    is_spaced = is_spaced and sum(f"{best} " in line for line in lines) >= 0.8 * sum(best in line for line in lines)
    return _Dialect(best, is_spaced)


def _records(lines: Iterable[str], dialect: _Dialect) -> Iterator[list[str]]:
    """A stray quote must not swallow the rows after it: its line is then split as it stands."""
    source, again = iter(lines), deque[str]()
    used: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            used.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=dialect.separator, skipinitialspace=dialect.is_spaced, strict=True
            ):
                used.clear()
                yield cells
            return
        except csv.Error:
            line, *rest = used
            used.clear()
            again.extendleft(reversed(rest))
            yield line.rstrip("\r\n").split(dialect.separator)
