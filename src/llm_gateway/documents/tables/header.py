"""Finds the header: the first row below any title, unless that row is like the data below it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest

from .table import extent, parts, same

Sample = list[list[str]]
"""The first rows, from the first that holds something. Cells are stripped."""

MOST_TITLE_ROWS = 30

# A hash or a UUID, a number, an address.
_VALUE = re.compile(r"\b[\da-f]{8}[\da-f-]*\b|[-+]?\d[\d.,]*|^\S+(?:@|://)\S+$", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
_SENTENCE = re.compile(r"(?:\S+\s+){4}\S|(?:\S+\s+){2,3}\S+[.!?]$|.*[。！？]$")


@dataclass(frozen=True)
class Hints:
    """What the caller has said of the table."""

    column: str | None = None
    header_row: int | None = None
    """Counted from 1, as a spreadsheet shows it. 0 means that there is none."""


def find(sample: Sample, column: str | None) -> int | None:
    """The header's index, or None if the table starts with data."""
    # A value may equal the column's name, so that is looked for only as far as a title can be seen to reach.
    width = usual_extent(sample)
    full = _first(_filled(cells) >= width for cells in sample) if width > 1 else MOST_TITLE_ROWS
    for index in (*range(min(full + 1, len(sample))), _below_gap(sample)):
        if names(sample[index], column):
            return index
    top = _below_title(sample)
    return None if _is_data(sample[top:]) else top


def is_evident(sample: Sample, column: str | None) -> bool:
    """Whether anything but its place says that the first row is a header."""
    return names(sample[0], column) or _is_unlike(_like_values(sample))


def is_beyond_doubt(sample: Sample, column: str | None) -> bool:
    """Whether the first row is an evident header that names every column, and no later one is its rival."""
    is_whole = all(sample[0][1 : usual_extent(sample)]) and len(sample[0]) >= usual_extent(sample)
    is_alone = not any(is_evident(sample[at:], None) for at in (1, _below_gap(sample)) if 0 < at < len(sample))
    return names(sample[0], column) or (is_whole and is_alone and is_evident(sample, None))


def names(cells: list[str], column: str | None) -> bool:
    """Whether the cells have that name, or each of the names that it lists."""
    readings = ([column], parts(column)) if column else ()
    return any(all(any(same(cell, name) for cell in cells) for name in reading) for reading in readings)


def usual_extent(rows: Sample) -> int:
    counts = Counter(filter(None, map(extent, rows)))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _below_title(sample: Sample) -> int:
    """A title is narrower than the table, and what follows it is no data."""
    top = _below_gap(sample)
    # A spreadsheet pads a title to the table's width, and then the empty row too.
    width = extent if len(sample[top - 1]) > 1 else len
    if top and max(map(width, filter(any, sample[:top]))) < _extent_from(sample, top) and not _is_data(sample[top:]):
        return top
    usual = usual_extent(sample)
    top = _first(len(cells) >= usual for cells in sample)
    if top and _filled(sample[top]) >= usual and is_evident(sample[top:], None):
        return top
    top = _first(_filled(cells) > 1 for cells in sample)
    if extent(sample[0]) >= _extent_from(sample, top) or _is_data(sample[top:]):
        return 0
    # Padded, and with no empty row below it, one cell may as well be a header that names only its first column.
    is_padded = len(sample[0]) >= len(sample[top]) and any(sample[top - 1])
    return 0 if is_padded and not _is_unlike(_likenesses(sample[top:])) else top


def _below_gap(sample: Sample) -> int:
    """The first row that follows an empty one and is not alone, as each is in a double-spaced file. Or else 0."""
    filled = [any(cells) for cells in sample[:MOST_TITLE_ROWS]]
    return next((n for n in range(1, len(filled) - 1) if filled[n - 1 : n + 2] == [False, True, True]), 0)


def _is_data(sample: Sample) -> bool:
    first, *below = filter(any, sample)
    if not below:
        return any(map(_VALUE.fullmatch, first))
    if not first[0] and all(cells[0] for cells in below):
        return False  # pandas and R leave the index without a heading.
    likenesses = _likenesses(sample)
    return bool(likenesses) and all(likenesses)


def _is_unlike(likenesses: list[bool]) -> bool:
    return bool(likenesses) and not any(likenesses)


def _likenesses(sample: Sample) -> list[bool]:
    """As in csv.Sniffer, each column of one type has a vote. Values tell more than sentences do."""
    return _like_values(sample) or _like_sentences(sample)


def _like_values(sample: Sample) -> list[bool]:
    """For each column of numbers, dates or ids, whether its first cell has the same form."""
    likenesses = []
    for first, below in _columns(sample):
        form, count = Counter(_VALUE.sub("0", cell) for cell in below).most_common(1)[0]
        if "0" in form and not _SENTENCE.match(form) and 2 * count > len(below):
            heads_a_year = _YEAR.fullmatch(first) and not any(map(_YEAR.fullmatch, below))
            likenesses.append(_VALUE.sub("0", first) == form and not heads_a_year)
    return likenesses


def _like_sentences(sample: Sample) -> list[bool]:
    """For each column of sentences, whether its first cell is one. A question is a heading, except over questions."""
    return [
        bool(_SENTENCE.match(first)) and (not _asks(first) or 2 * sum(map(_asks, below)) >= len(below))
        for first, below in _columns(sample)
        if 2 * sum(bool(_SENTENCE.match(cell)) for cell in below) >= len(below)
    ]


def _columns(sample: Sample) -> list[tuple[str, list[str]]]:
    """Each filled cell of the first row, with the filled ones below it."""
    columns = zip_longest(*sample, fillvalue="")
    return [(first, list(filter(None, below))) for first, *below in columns if first and any(below)]


def _first(fits: Iterable[bool]) -> int:
    """The first row that fits, of those that a title may reach. Or else 0."""
    return next((index for index, each in enumerate(islice(fits, MOST_TITLE_ROWS)) if each), 0)


def _extent_from(sample: Sample, top: int) -> int:
    """Of the table, if it starts there."""
    return min(extent(sample[top]), usual_extent(sample[top:]))


def _asks(cell: str) -> bool:
    return cell.endswith(("?", "？", ":"))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))
