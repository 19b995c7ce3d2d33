"""Splits delimited lines into records. A valid record is read as written, and only one that is not is repaired.

Many files are written by joining cells with a separator, and then a quote in a cell is only a character. The one
repair is to read it so, with each line as a row.
"""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .lines import MAX_ROW_CHARS, too_big


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_spaced: bool = False
    """A space follows each separator."""
    width: int = 0
    """How many cells the table's first row has, once that is known."""


class Record(NamedTuple):
    cells: list[str]
    lines: list[str]
    """As they were written."""
    is_repaired: bool = False


def read(lines: Iterable[str], dialect: Dialect) -> Iterator[Record]:
    """Each line is in exactly one record."""
    csv.field_size_limit(MAX_ROW_CHARS)
    source = iter(lines)
    again: list[str] = []
    used: list[str] = []
    start = 1

    def feed() -> Iterator[str]:
        size = 0
        while line := again.pop() if again else next(source, ""):
            size = len(line) + (size if used else 0)
            if used and size > MAX_ROW_CHARS:
                raise too_big(f"The cell whose quote opens in line {start:,}")
            used.append(line)
            yield line

    reader = _reader(feed(), dialect)
    while True:
        try:
            cells = next(reader, None)
        except csv.Error:
            if len(used) > 1:  # The last line may open a cell of its own.
                again.append(used.pop())
            reader = _reader(feed(), dialect)
            yield from (_alone(line, dialect) for line in used)
        else:
            if cells is None:
                return
            is_misfit = len(used) > 1 and len(cells) != dialect.width
            if is_misfit and all(len(_split(line, dialect)) == dialect.width for line in used):
                yield from (Record(_split(line, dialect), [line], '"' in line) for line in used)
            else:
                yield Record(cells, used.copy())
        start += len(used)
        used.clear()


def looks_like_rows(record: Record, dialect: Dialect) -> bool:
    """Whether its later lines would do as rows, as they would between two stray quotes."""
    later = [line for line in record.lines[1:] if line.strip()]
    return bool(later) and 2 * sum(len(_split(line, dialect)) >= dialect.width for line in later) >= len(later)


def _reader(lines: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.is_spaced, strict=True)


def _alone(line: str, dialect: Dialect) -> Record:
    try:
        return Record(next(_reader([line], dialect)), [line])
    except csv.Error:
        return Record(_split(line, dialect), [line], is_repaired=True)


def _split(line: str, dialect: Dialect) -> list[str]:
    return line.rstrip("\r\n").split(dialect.separator)
