"""CSV and TSV, whatever the separator."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from typing import TextIO

from . import grid, header, lines, records
from .header import Hints
from .records import Dialect
from .table import MAX_COLUMNS, MOST_ROWS, Table, extent, head

_SAMPLE_LINES = 400
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def table(name: str, text: TextIO, usual_separator: str, hints: Hints) -> Table:
    stated = _EXCEL_HINT.fullmatch(next(lines.of(name, text), ""))

    def body(skipped: int = 0) -> Iterator[str]:
        return islice(lines.of(name, text), bool(stated) + skipped, None)

    def cells() -> Iterator[list[str]]:
        doubts = records.Doubts()
        yield from records.read(body(), dialect, doubts, start=1 + bool(stated))
        notes.extend(note for note in doubts.notes() if note not in notes)

    sample = list(head(dropwhile(str.isspace, body(max(0, (hints.header_row or 0) - 1))), _SAMPLE_LINES, len))
    dialect = Dialect(stated[1]) if stated else sniff(sample, usual_separator, hints)
    dialect = replace(dialect, width=header.usual_extent(grid.sample_of(name, records.read(sample, dialect))))
    if dialect.separator == "\t" or (dialect.separator == _NO_SEPARATOR and usual_separator == "\t"):
        dialect = replace(dialect, wrapped_for=_wrapped_for(sample))
    notes: list[str] = []
    found = grid.table(name, cells, hints, is_delimited=True)
    notes[:0] = found.notes
    return replace(found, notes=notes)


def has_header(name: str, text: TextIO) -> bool:
    """Whether a text of unknown format is a table. In doubt it is not, since as plain lines it loses no row."""
    sample = list(head(dropwhile(str.isspace, lines.of(name, text)), _SAMPLE_LINES, len))
    if sample and _EXCEL_HINT.fullmatch(sample[0]):
        return True
    dialect = sniff(sample, ",", Hints())
    rows = list(records.read(sample, dialect))
    cells = grid.sample_of(name, (row[:MAX_COLUMNS] for row in rows))
    if not any(cells) or (index := header.find(cells, None)) is None:
        return False
    width = len(rows[index])
    if width == 1:
        return not index and header.has_usual_name(cells[0])
    fitting = [len(row) >= len(cells[index]) and extent(row) <= width for row in rows[index + 1 :] if extent(row)]
    is_even = sum(fitting) >= MOST_ROWS * len(fitting)
    is_spaced = dialect.is_spaced or rows[index][1].startswith(" ")
    return is_even and header.is_unmistakable(cells[index], cells[index + 1 :], is_spaced=is_spaced)


def _wrapped_for(sample: list[str]) -> str | None:
    """TSV has no quoting, yet many programs write it as they do CSV: with quotes where needed, or on every text."""
    rows = [line.rstrip("\r\n").split("\t") for line in sample]
    first = next((cells for cells in rows if len(cells) > 1), rows[0] if rows else [])
    if all(cell.startswith('"') for cell in first if cell):
        return None
    # Excel also wraps a cell for its list separator.
    bare = "".join(cell for cells in rows for cell in cells if '"' not in cell)
    return '"\t\r\n' + "".join(each for each in ",;" if each not in bare)


def sniff(sample: list[str], usual: str, hints: Hints) -> Dialect:
    """csv.Sniffer is easily misled by prose. A separator is one that gives nearly every row as many cells."""

    def is_spaced(separator: str) -> bool:
        line = next((line for line in sample if separator in line), None)
        return line is not None and separator != "\t" and line.count(f"{separator} ") == line.count(separator)

    def consistency(separator: str) -> tuple[float, bool, bool, int]:
        widths = [len(cells) for cells in records.read(sample, Dialect(separator, True)) if extent(cells)]
        counts = Counter(widths)
        width = max(counts, key=lambda each: (counts[each], each), default=0)
        if width < 2:
            return 0, False, False, 0
        table = widths[next(index for index, each in enumerate(widths) if each > 1) :]
        share = round(table.count(width) / len(table), 1)
        return share + (widths[0] == width), not is_spaced(separator), separator == usual, width

    scores = {separator: consistency(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    first = sample[0] if sample else ""
    if scores[best][0] < 0.5:  # Ragged, or one column whose text may hold anything.
        best = max(_SEPARATORS, key=lambda separator: (first.count(separator), separator == usual))
        return Dialect(best if best in first else _NO_SEPARATOR)
    if best not in first and _is_one_column(sample, Dialect(best, is_spaced(best)), hints):
        return Dialect(_NO_SEPARATOR)
    is_mostly_spaced = sum(f"{best} " in line for line in sample) >= MOST_ROWS * sum(best in line for line in sample)
    return Dialect(best, is_spaced(best) and is_mostly_spaced)


def _is_one_column(sample: list[str], dialect: Dialect, hints: Hints) -> bool:
    """Whether the lone first cell is a heading over prose with commas in it, rather than a title over a table."""
    if hints.header_row:
        return True
    column = hints.column
    lone, *rest = islice(records.read(sample, dialect), header.MOST_TITLE_ROWS)
    wide = [cells for cells in rest if len(cells) > 1]
    if not wide or header.has_usual_name(wide[0]) or any(header.names(cells, column) for cells in wide):
        return False
    return header.names(lone, column) or (bool(rest[0]) and (dialect.is_spaced or header.has_usual_name(lone)))
