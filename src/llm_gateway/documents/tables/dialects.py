"""Whether a text is a table, and with which separator."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile, islice

from ...errors import TooLargeError
from . import grid, header, records
from .header import Hints, Sample
from .records import Dialect
from .table import MAX_COLUMNS, extent, head

Lines = Callable[[], Iterable[str]]
"""Each call starts again from the first line."""

_SEPARATORS = ",;\t|"
_ONE_COLUMN = Dialect("\ud800", width=1)  # No decoded text has this character.
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[\s,;]*', re.IGNORECASE)
MOST_ROWS = 0.8
"""The share of rows that must agree for a guess to hold. The rest may be ragged."""
_NAME = re.compile(r"(?!\d)\S*(?: \S+){0,3}")


@dataclass(frozen=True)
class _Reading:
    """The first rows, as one separator splits them."""

    dialect: Dialect
    sample: Sample
    top: int | None
    """The header's index."""
    is_repaired: bool

    @property
    def table(self) -> Sample:
        return self.sample[self.top or 0 :]

    def share(self, fits: Callable[[list[str]], bool]) -> float:
        rows = list(filter(any, self.table))
        return sum(map(fits, rows)) / len(rows)


def stated(lines: Lines) -> str | None:
    """The separator that a first line such as `sep=;` names for Excel."""
    found = _EXCEL_HINT.fullmatch(next(iter(lines()), ""))
    return found[1] if found else None


def sniff(lines: Lines, usual: str, hints: Hints) -> Dialect:
    """Of a text that is known to be a table, if only of one column."""
    reading = _best(lines, usual, hints)
    return reading.dialect if reading else _ONE_COLUMN


def of_table(lines: Lines) -> Dialect | None:
    """Of a text that may be anything. In doubt it is no table, since as plain lines it loses no row."""
    reading = _best(lines, ",", Hints())
    if not reading or stated(lines):
        return reading.dialect if reading else None
    headings, *below = filter(any, reading.table)
    titles = sum(map(any, reading.sample[: reading.top]))
    is_framed = not headings[0] and not headings[-1]  # As in Markdown.
    if reading.top is None or is_framed or extent(headings) < 2 or len(below) < max(1, titles):
        return None
    is_even = reading.share(lambda cells: extent(cells) <= len(headings) <= len(cells)) >= MOST_ROWS
    are_names = all(map(_NAME.fullmatch, headings)) and not reading.dialect.is_spaced
    return reading.dialect if is_even and (are_names or header.is_evident(reading.table, None)) else None


def _best(lines: Lines, usual: str, hints: Hints) -> _Reading | None:
    """csv.Sniffer is easily misled by prose. A separator is one that gives the rows as many cells as the first."""
    if separator := stated(lines):
        return _read(lambda: islice(lines(), 1, None), separator, hints)

    def rank(reading: _Reading) -> tuple[float, bool, bool, bool, int, bool]:
        dialect, widths = reading.dialect, [len(cells) for cells in reading.sample if any(cells)]
        even = widths.count(dialect.width) / len(widths)
        is_usual = dialect.separator == usual
        return even, not reading.is_repaired, not reading.top, not dialect.is_spaced, dialect.width, is_usual

    readings = filter(None, (_read(lines, separator, hints) for separator in _SEPARATORS))
    return max((each for each in readings if _has_columns(each, usual, hints.column)), key=rank, default=None)


def _read(lines: Lines, separator: str, hints: Hints) -> _Reading | None:
    dialect = Dialect(separator)
    found = list(_first_records(lines, dialect, hints))
    if separator != "\t" and _is_spaced([record.cells[1:] for record in found if extent(record.cells) > 1]):
        dialect = replace(dialect, is_spaced=True)
        found = list(_first_records(lines, dialect, hints))
    if all(len(record.cells) < 2 for record in found):
        return None
    sample = grid.sample_of("", (record.cells[:MAX_COLUMNS] for record in found))
    if not sample:
        return None
    top = header.find(sample, hints.column) if hints.header_row is None else 0
    is_repaired = any(record.is_repaired for record in found)
    return _Reading(replace(dialect, width=len(sample[top or 0])), sample, top, is_repaired)


def _first_records(lines: Lines, dialect: Dialect, hints: Hints) -> Iterator[records.Record]:
    found = islice(records.read(lines(), dialect), max(0, (hints.header_row or 0) - 1), None)
    filled = dropwhile(lambda record: not extent(record.cells), found)
    # With the wrong separator a quote may never close. With the right one, the error comes when the rows are read.
    with suppress(TooLargeError):
        yield from head(filled, grid.SAMPLE_ROWS, lambda record: sum(map(len, record.lines)))


def _is_spaced(later_cells: list[list[str]]) -> bool:
    spaced = [any(cell.startswith(" ") for cell in cells) for cells in later_cells]
    return bool(spaced) and spaced[0] and sum(spaced) >= MOST_ROWS * len(spaced)


def _has_columns(reading: _Reading, usual: str, column: str | None) -> bool:
    """Whether the separator parts cells, and is not punctuation in a single column."""
    dialect = reading.dialect
    if dialect.width < 2:
        return False
    if header.is_evident(reading.table, column) and not dialect.is_spaced:
        return True
    if not reading.top and not dialect.is_spaced:
        return reading.share(lambda cells: len(cells) > 1) > 0.5
    if reading.share(lambda cells: len(cells) >= dialect.width) < MOST_ROWS:
        return False
    if not reading.top or header.is_evident(reading.table, column):
        return True
    # What passes for a title may be the heading of one column. With no comma below it, that is valid CSV.
    return not dialect.is_spaced and (dialect.separator == usual or not any(reading.sample[reading.top - 1]))
