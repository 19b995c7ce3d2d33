"""Masks the columns of a table whose headings name a secret. Of any other text, only the first lines are read."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

from ..errors import FileRefusedError
from ..files.masking import MASK, cells, names
from ..files.masking.names import Secrecy
from .passages import Kind, extension_of, kind_of
from .tables import dialects, grid, header, lines, records
from .tables.header import Hints
from .tables.records import Dialect
from .tables.table import MAX_COLUMNS

_START = 64 * 1024
_SAMPLE_LINES = 100
_UNTELLING_EXTENSIONS = "", "txt", "tab"
_ROWS_AT_ONCE = 1000
_HEADING = re.compile(r"((?:^| \| )[^|:]{1,80}+::? )")
_SPACES = re.compile(" *")


def masked(name: str, pieces: Iterable[str]) -> Iterator[str]:
    """For CSV and TSV. Gives the same lines, split elsewhere. The first piece must hold the header."""
    rest = iter(pieces)
    first = next(rest, "")
    pieces = chain([first], rest)
    if not (layout := _layout(name, first[:_START])):
        yield from pieces
        return
    yield from _joined(_masked_rows(_lines(name, pieces), *layout))


def masked_workbook(name: str, pieces: Iterable[str]) -> Iterator[str]:
    """For a workbook's text, whose rows are `heading: cell | heading: cell`."""
    return _joined(map(_masked_pairs, _lines(name, pieces)))


def _joined(rows: Iterator[str]) -> Iterator[str]:
    while piece := "".join(islice(rows, _ROWS_AT_ONCE)):
        yield piece


def _masked_pairs(line: str) -> str:
    parts = _HEADING.split(line.rstrip("\n"))
    for at in range(1, len(parts), 2):
        if (secrecy := cells.secrecy_of(parts[at].strip(" |:"))) and cells.is_hidden(parts[at + 1], secrecy):
            parts[at + 1] = MASK
    return "".join(parts) + "\n" * line.endswith("\n")


def _layout(name: str, start: str) -> tuple[Dialect, int, dict[int, Secrecy]] | None:
    """The dialect, the index of the header's row, and the secret columns. None if there are none."""
    sample = list(islice(io.StringIO(start, newline="\n"), _SAMPLE_LINES))
    top = "".join(sample[: header.MOST_TITLE_ROWS]).lower()
    if not (any(cue in top for cue in names.CUES) and _is_table(name, start)):
        return None
    dialect = dialects.sniff(lambda: sample, "\t" if extension_of(name) in ("tsv", "tab") else ",", Hints())
    rows = [record.cells for record in records.read(sample, dialect)]
    stated = bool(dialects.stated(lambda: sample))
    blank = next((index for index, row in enumerate(rows) if index >= stated and any(map(str.strip, row))), 0)
    rows = rows[blank:]
    grid_sample = grid.sample_of(name, (row[:MAX_COLUMNS] for row in rows))
    if not any(grid_sample):
        return None
    if (index := header.find(grid_sample, None)) is None:
        # A heading that comes again below, as the password `password` does, passes for data. One with a number is.
        index = next(index for index, row in enumerate(grid_sample) if row)
        if any(cell[:1].isdigit() for cell in grid_sample[index]):
            return None
    secret = {at: secrecy for at, heading in enumerate(rows[index]) if (secrecy := cells.secrecy_of(heading))}
    return (replace(dialect, width=len(rows[index])), blank + index, secret) if secret else None


def _is_table(name: str, start: str) -> bool:
    if (kind := kind_of(name, start)) is Kind.TABLE:
        return True
    # One that is piped in may have too few rows for its kind to show.
    is_open = kind in (Kind.LOG, Kind.PROSE) and extension_of(name) in _UNTELLING_EXTENSIONS
    return is_open and bool(dialects.of_table(lambda: io.StringIO(start, newline="")))


def _lines(name: str, pieces: Iterable[str]) -> Iterator[str]:
    held = ""
    for piece in pieces:
        *whole, held = (held + piece).split("\n")
        if lines.is_too_big(held):
            raise FileRefusedError(name, "too large", str(lines.too_big("One of its lines")))
        yield from (line + "\n" for line in whole)
    yield from filter(None, [held])


def _masked_rows(text: Iterable[str], dialect: Dialect, top: int, secret: Mapping[int, Secrecy]) -> Iterator[str]:
    for index, record in enumerate(records.read(text, dialect)):
        row, written = record.cells, "".join(record.lines)
        # An unquoted separator has moved the cells after it, and nothing tells where it is.
        shift = max(0, len(row) - dialect.width)
        hidden = {
            at
            for column, secrecy in (secret.items() if index > top else ())
            for at in range(column, min(column + shift + 1, len(row)))
            if cells.is_hidden(row[at], secrecy)
        }
        if records.looks_like_rows(record, dialect):  # Between stray quotes, it would hold other rows' secrets.
            hidden |= {at for at, cell in enumerate(row) if "\n" in cell}
        yield _without(written, row, hidden) if hidden else written


def _without(written: str, row: list[str], hidden: set[int]) -> str:
    """The row as it is written, with a mask for those cells. A cell of several lines leaves as many."""
    kept, copied, position = list[str](), 0, 0
    for at, cell in enumerate(row[: max(hidden) + 1]):
        spaces = _SPACES.match(written, position)
        start = spaces.end() if spaces else position
        quoted = '"' + cell.replace('"', '""') + '"'
        end = start + len(quoted if written.startswith(quoted, start) else cell.lstrip(" "))
        if at in hidden:
            kept += written[copied:start], MASK, "\n" * cell.count("\n")
            copied = end
        position = end + 1
    return "".join([*kept, written[copied:]])
