"""Splits delimited lines into rows of cells, and tells the quotes that wrap a cell from those that are text.

Many files are written by joining cells with a separator, and then a quote in a cell is only a character. Read as
CSV, it would swallow every row up to the next one.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .lines import MAX_ROW_CHARS
from .table import MOST_ROWS

_LINES_BEYOND_CHANCE = 4
_LISTED = 3


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_spaced: bool = False
    """A space follows each separator."""
    width: int = 0
    """Of most rows, once it is known."""
    wrapped_for: str | None = None
    """The characters for which a cell was put in quotes. None if any cell may have been."""


@dataclass
class Doubts:
    """Where the lines could have been read another way."""

    split: list[str] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)

    def notes(self) -> list[str]:
        sentences = (
            (self.split, "Read a stray quote as text, and each line as a row, in lines {}."),
            (self.joined, "Quotes make one row of lines {}. If these are separate rows, remove the opening quote."),
        )
        return [
            sentence.format(", ".join(spans[:_LISTED]) + (" and more" if spans[_LISTED:] else ""))
            for spans, sentence in sentences
            if spans
        ]


def read(lines: Iterable[str], dialect: Dialect, doubts: Doubts | None = None, start: int = 1) -> Iterator[list[str]]:
    """`start` is the number of the first line."""
    csv.field_size_limit(MAX_ROW_CHARS)
    doubts = doubts or Doubts()
    source = iter(lines)
    again: list[str] = []
    used: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := again.pop() if again else next(source, ""):
            size = len(line) + (size if used else 0)
            used.append(line)
            if size > MAX_ROW_CHARS:
                raise csv.Error("The quote is never closed.")
            yield line

    def doubt(spans: list[str]) -> None:
        if len(spans) <= _LISTED:
            spans.append(f"{start} to {start + len(used) - 1}")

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
            is_doubtful = len(used) > 1 and _look_like_rows(used, cells, dialect)
            if is_doubtful and _are_surely_rows(used, dialect):
                doubt(doubts.split)
                yield from (_alone(line, dialect) for line in used)
            else:
                if is_doubtful:
                    doubt(doubts.joined)
                yield _with_own_quotes(cells, "".join(used), dialect)
        start += len(used)
        used.clear()


def _reader(lines: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.is_spaced, strict=True)


def _alone(line: str, dialect: Dialect) -> list[str]:
    try:
        return _with_own_quotes(next(_reader([line], dialect)), line, dialect)
    except csv.Error:
        return line.rstrip("\r\n").split(dialect.separator)


def _look_like_rows(lines: list[str], cells: list[str], dialect: Dialect) -> bool:
    """Whether the lines of one quoted cell would do as rows."""
    spanning = [cell for cell in cells if "\n" in cell or "\r" in cell]
    if not dialect.width or len(spanning) > 1 or '"' in spanning[0]:  # Whoever doubles a quote knows the rules.
        return False
    filled = [line for line in lines if line.strip()]
    return sum(line.count(dialect.separator) + 1 >= dialect.width for line in filled) >= MOST_ROWS * len(filled)


def _are_surely_rows(lines: list[str], dialect: Dialect) -> bool:
    if dialect.width < 2:
        return False
    filled = [line for line in lines if line.strip()]
    if dialect.separator == "\t":  # Text has tabs only to indent.
        return sum(not line.startswith("\t") for line in filled) >= MOST_ROWS * len(filled)
    # In prose, a space or the line's end follows a comma. And where one row starts with a number, so do the others.
    between = re.compile(re.escape(dialect.separator) + (r" \S" if dialect.is_spaced else r"\S"))
    is_numbered = filled[0][0].isdigit()
    alike = sum(bool(between.search(line)) and line[0].isdigit() == is_numbered for line in filled)
    return alike >= MOST_ROWS * len(filled) and len(filled) + is_numbered >= _LINES_BEYOND_CHANCE


def _with_own_quotes(cells: list[str], written: str, dialect: Dialect) -> list[str]:
    """Gives back the quotes that no writer would have added."""
    if dialect.wrapped_for is None or '"' not in written:
        return cells
    if len(cells) < dialect.width == written.count(dialect.separator) + 1:  # One cell opens, and a later one closes.
        return written.rstrip("\r\n").split(dialect.separator)
    kept, position = [], 0
    for cell in cells:
        is_quoted = written.startswith('"', position)
        position += len(cell) + 1 + (cell.count('"') + 2 if is_quoted else 0)
        is_own = is_quoted and cell and not any(each in cell for each in dialect.wrapped_for)
        kept.append(f'"{cell}"' if is_own else cell)
    return kept
