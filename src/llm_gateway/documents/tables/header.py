"""Finds the header. It is the first row, unless there is firm evidence against that.

A row that is wrongly taken for a header or a title is missing from the output, so in doubt the earlier row wins.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from .table import MOST_ROWS, extent, parts, same

Sample = list[list[str]]

MOST_TITLE_ROWS = 30

_NUMERIC = re.compile(r"\s*[-+(]?[$€£]?\d[\d.,:/ T-]*[%)]?\s*")
_YEAR = re.compile(r"(19|20)\d\d")
_USUAL_NAME = re.compile(r"\s*(id|name|date|text|message|comment|review|description|input)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Hints:
    """What the caller has said of the table."""

    column: str | None = None
    header_row: int | None = None
    """Counted from 1, as a spreadsheet shows it. 0 means that there is none."""


def find(sample: Sample, column: str | None) -> int | None:
    """The header's index, or None if the table starts with data."""
    filled = [index for index, cells in enumerate(sample) if extent(cells)][:MOST_TITLE_ROWS]
    margin = min(_indent(sample[index]) for index in filled)
    # A title stays in the first column of a wider table.
    least = min(margin + 2, usual_extent(sample))
    first = next((n for n in filled if extent(sample[n]) >= least or _is_named(sample[n], column)), filled[0])
    if names(sample[first], column):
        return first
    for above, index in pairwise(filled[filled.index(first) :]):
        is_apart = above < index - 1 and index + 1 in filled
        cells, below = sample[index], sample[index + 1 :]
        if above == first and names(cells, column) and not (has_usual_name(sample[first]) or _is_data(cells, below)):
            return index
        if (is_apart or above == first or names(cells, column)) and _displaces(
            sample[first], cells, below, column, is_apart=is_apart
        ):
            return index
        if _has_numbers_like(cells, below):
            break
    cells, below = sample[first], sample[first + 1 :]
    # Right under a lone cell, a row has to look like a header, or that cell may be the header itself.
    is_unlike = first - 1 in filled and not (_is_terse(cells) or is_evident(cells, below, column))
    return None if _is_data(cells, below) or (is_unlike and not _over_numbers(cells, below)) else first


def is_evident(cells: list[str], below: Sample, column: str | None) -> bool:
    """Whether anything but its place says that this row is a header."""
    return _is_named(cells, column) or _heads_numbers(cells, below)


def names(cells: list[str], column: str | None) -> bool:
    """Whether the cells have that name, or each of the names that it lists."""
    readings = ([column], parts(column)) if column else ()
    return any(all(any(same(cell, name) for cell in cells) for name in reading) for reading in readings)


def has_usual_name(cells: list[str]) -> bool:
    return any(map(_USUAL_NAME.fullmatch, cells))


def is_unmistakable(cells: list[str], below: Sample, *, is_spaced: bool) -> bool:
    """Whether this is a header even if the text may be no table at all, but sentences with commas in them."""
    are_names = _is_terse(cells) and not any(cell[:1].isdigit() for cell in cells)  # Not: Paid 1,200 today
    return has_usual_name(cells) or (are_names and (not is_spaced or _heads_numbers(cells, below)))


def usual_extent(rows: Sample) -> int:
    counts = Counter(filter(None, map(extent, rows)))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _is_named(cells: list[str], column: str | None) -> bool:
    return names(cells, column) or has_usual_name(cells)


def _displaces(first: list[str], later: list[str], below: Sample, column: str | None, *, is_apart: bool) -> bool:
    """Whether `later` is the header, and `first` a title of several cells, such as "Sales, 2026"."""
    is_wider = extent(first) < usual_extent(below) <= extent(later) or (is_apart and extent(first) < extent(later))
    # Blank headings on the left are no flaw: pandas and R write them over an index.
    is_flawed = is_wider or not all(map(str.strip, first[_indent(first) : extent(first)]))
    if names(later, column):
        return is_apart or is_flawed or not _is_terse(first)
    if not _is_terse(later):
        return False
    if _heads_numbers(later, below) and (is_flawed or (is_apart and not _is_terse(first))):
        return True
    return is_apart + is_wider + (has_usual_name(later) and not has_usual_name(first)) >= 2


def _is_data(cells: list[str], below: Sample) -> bool:
    if _numeric_columns(below or [cells]):
        return _has_numbers_like(cells, below or [cells])
    # Values come again in their columns, and headings don't. Nor are headings sentences, unless they ask something.
    recurs = any(a == b and a.strip() for row in below if row != cells for a, b in zip(cells, row, strict=False))
    is_prose = all(len(cell.split()) > 4 and cell.rstrip()[-1] not in "?:" for cell in cells if cell.strip())
    return is_prose or (recurs and not has_usual_name(cells) and all(cells[:1]))


def _has_numbers_like(cells: list[str], below: Sample) -> bool:
    own = _over_numbers(cells, below)
    is_years = len(own) > 1 and all(map(_YEAR.fullmatch, own))
    return bool(own) and all(map(_NUMERIC.fullmatch, own)) and not is_years


def _heads_numbers(cells: list[str], below: Sample) -> bool:
    own = _over_numbers(cells, below)
    return any(own) and not any(map(_NUMERIC.fullmatch, own))


def _over_numbers(cells: list[str], below: Sample) -> list[str]:
    return [cells[index].strip() if index < len(cells) else "" for index in _numeric_columns(below)]


def _numeric_columns(rows: Sample) -> list[int]:
    filled = [cells for cells in rows if extent(cells)]
    counts = Counter(index for cells in filled for index, cell in enumerate(cells) if _NUMERIC.fullmatch(cell))
    return [index for index, count in counts.items() if count >= MOST_ROWS * len(filled)]


def _is_terse(cells: list[str]) -> bool:
    return all(len(cell.split()) <= 3 and not _NUMERIC.fullmatch(cell) for cell in cells)


def _indent(cells: list[str]) -> int:
    return next((index for index, cell in enumerate(cells) if cell.strip()), 0)
