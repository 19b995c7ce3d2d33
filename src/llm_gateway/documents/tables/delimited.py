"""CSV and TSV, whatever the separator."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TextIO

from . import dialects, grid, lines, records
from .header import Hints
from .records import Dialect
from .table import Table

_LISTED = 3
_REPAIRED = "Not valid CSV: read a stray quote as text, and its line as one row, in line {}."
_LIKE_ROWS = "Quotes make one row of lines {}, which look like rows. If they are, remove the opening quote."


def table(name: str, text: TextIO, usual_separator: str, hints: Hints) -> Table:
    written = partial(lines.of, name, text)
    dialect = dialects.sniff(written, usual_separator, hints)
    skipped = 1 if dialects.stated(written) else 0
    notes: list[str] = []
    found = grid.table(name, lambda: _cells(written(), skipped, dialect, notes), hints, is_delimited=True)
    notes[:0] = found.notes
    return replace(found, notes=notes)


def _cells(written: Iterator[str], skipped: int, dialect: Dialect, notes: list[str]) -> Iterator[list[str]]:
    """At the end, adds a note on the lines that could have been read another way."""
    places: dict[str, list[str]] = {_REPAIRED: [], _LIKE_ROWS: []}
    number = skipped + 1
    for record in records.read(islice(written, skipped, None), dialect):
        if record.is_repaired and len(places[_REPAIRED]) <= _LISTED:
            places[_REPAIRED].append(str(number))
        elif len(record.lines) > 1 and len(places[_LIKE_ROWS]) <= _LISTED and records.looks_like_rows(record, dialect):
            places[_LIKE_ROWS].append(f"{number} to {number + len(record.lines) - 1}")
        number += len(record.lines)
        yield record.cells
    for sentence, found in places.items():
        note = sentence.format(", ".join(found[:_LISTED]) + (" and more" if found[_LISTED:] else ""))
        if found and note not in notes:
            notes.append(note)
