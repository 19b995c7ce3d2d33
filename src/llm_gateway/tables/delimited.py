"""CSV and TSV, whatever the separator."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from ..errors import TooLargeError
from . import grid, header
from .table import Table, extent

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

    sample = list(islice(lines(), 2 * grid.SAMPLE_ROWS))
    dialect = _Dialect(hint[1]) if hint else _sniff(sample, usual_separator, column)
    return grid.table(name, lambda: _records(lines(), dialect), column, is_delimited=True)


def _sniff(lines: list[str], usual: str, column: str | None) -> _Dialect:
    """csv.Sniffer is easily misled by prose. A separator is one that gives nearly every row as many cells."""

    def is_spaced(separator: str) -> bool:
        line = next((line for line in lines if separator in line), None)
        return line is not None and separator != "\t" and line.count(f"{separator} ") == line.count(separator)

    def consistency(separator: str) -> tuple[float, bool, bool, int]:
        widths = [len(cells) for cells in _records(lines, _Dialect(separator, True)) if extent(cells)]
        counts = Counter(widths)
        width = max(counts, key=lambda each: (counts[each], each), default=0)
        if width < 2:
            return 0, False, False, 0
        table = widths[next(index for index, each in enumerate(widths) if each > 1) :]
        share = round(table.count(width) / len(table), 1)
        return share + (widths[0] == width), not is_spaced(separator), separator == usual, width

    scores = {separator: consistency(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    first = next((line for line in lines if line.strip()), "")
    if scores[best][0] < 0.5:  # Ragged, or one column whose text may hold anything.
        best = max(_SEPARATORS, key=lambda separator: (first.count(separator), separator == usual))
        return _Dialect(best if best in first else _NO_SEPARATOR)
    if best not in first and _is_one_column(lines[lines.index(first) :], _Dialect(best, is_spaced(best)), column):
        return _Dialect(_NO_SEPARATOR)
    is_mostly_spaced = sum(f"{best} " in line for line in lines) >= 0.8 * sum(best in line for line in lines)
    return _Dialect(best, is_spaced(best) and is_mostly_spaced)


def _is_one_column(lines: list[str], dialect: _Dialect, column: str | None) -> bool:
    """Whether the lone first cell is a heading over prose with commas in it, rather than a title over a table."""
    lone, *rest = islice(_records(lines, dialect), header.MOST_TITLE_ROWS)
    wide = [cells for cells in rest if len(cells) > 1]
    if not wide or header.has_usual_name(wide[0]) or any(header.names(cells, column) for cells in wide):
        return False
    return header.names(lone, column) or (bool(rest[0]) and (dialect.is_spaced or header.has_usual_name(lone)))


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
            if len(used[-1]) > MAX_CELL_CHARS:
                raise TooLargeError(f"A cell has over {MAX_CELL_CHARS:,} characters, the limit. Shorten it.") from None
            line, *rest = used
            used.clear()
            again.extendleft(reversed(rest))
            yield line.rstrip("\r\n").split(dialect.separator)
