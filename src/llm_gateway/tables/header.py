"""Tells a header from a title above it, and from a first row of data.

Whatever is above the header is left out, so in doubt the earlier row wins.
"""

import re
from collections import Counter
from itertools import pairwise

from .table import extent, same

Sample = list[list[str]]

MOST_TITLE_ROWS = 30

_NUMERIC = re.compile(r"\s*[-+(]?[$€£]?\d[\d.,:/ T-]*[%)]?\s*")
_USUAL_NAME = re.compile(r"\s*(id|name|date|text|message|comment|review|description|input)\s*", re.IGNORECASE)


def find(sample: Sample, column: str | None) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    guess = _first_table_row(sample)
    named = [
        index
        for index, cells in enumerate(sample[:MOST_TITLE_ROWS])
        if names(cells, column) and (index <= guess or not _is_data(cells, sample[index + 1 :]))
    ]
    start = guess if guess in named or not named else named[0]
    return start, bool(named) or not _is_data(sample[start], sample[start + 1 :])


def names(cells: list[str], column: str | None) -> bool:
    return any(same(cell, column) for cell in cells) if column else False


def has_usual_name(cells: list[str]) -> bool:
    return any(map(_USUAL_NAME.fullmatch, cells))


def usual_extent(rows: Sample) -> int:
    counts = Counter(filter(None, map(extent, rows)))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _first_table_row(sample: Sample) -> int:
    filled = [index for index, cells in enumerate(sample) if extent(cells)]
    margin = min(next(n for n, cell in enumerate(sample[index]) if cell.strip()) for index in filled)
    width = usual_extent(sample)
    # A header may lack a name for its last column. A title has just one cell, or a few.
    wide = [index for index in filled if extent(sample[index]) >= max(min(width, margin + 2), width - 1)]
    first = wide[0]
    over = sample[first - 1] if first else []
    if len(_words(over)) > 1 and _is_terse(over) and _is_data(sample[first], sample[first + 1 :]):
        return first - 1  # The header, over rows that their unquoted separators have made wider.
    # A title can be as wide as the table ("Sales, 2026"). Then a gap or a fuller row follows, with the real header.
    for above, below in pairwise(wide[:MOST_TITLE_ROWS]):
        cells, rest = sample[below], sample[below + 1 :]
        if _is_data(cells, rest):
            break
        has_gap = below - 1 not in filled and below + 1 in filled
        is_fuller = above == first and len(_words(sample[above])) < len(_words(cells))
        if (has_gap or is_fuller) and _is_terse(cells):
            is_better_named = above == first and has_usual_name(cells) and not has_usual_name(sample[first])
            if is_better_named or (_numeric_columns(rest) and not _is_whole_header(sample[first], width)):
                return below
    return first


def _words(cells: list[str]) -> list[int]:
    """How many there are in each cell that has any."""
    return [len(cell.split()) for cell in cells if cell.strip()]


def _is_terse(cells: list[str]) -> bool:
    return max(_words(cells)) <= 3 and not any(map(_NUMERIC.fullmatch, cells))


def _is_whole_header(cells: list[str], width: int) -> bool:
    return len(_words(cells)) >= width and _is_terse(cells) and has_usual_name(cells)


def _numeric_columns(rows: Sample) -> list[int]:
    filled = [cells for cells in rows if extent(cells)]
    counts = Counter(index for cells in filled for index, cell in enumerate(cells) if _NUMERIC.fullmatch(cell))
    return [index for index, count in counts.items() if count >= 0.8 * len(filled)]


def _is_data(cells: list[str], below: Sample) -> bool:
    if numeric := _numeric_columns(below or [cells]):
        # It has numbers wherever the rows below do, and they are not the years of a header.
        own = [cells[index].strip() if index < len(cells) else "" for index in numeric]
        is_years = len(own) > 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in own)
        return all(map(_NUMERIC.fullmatch, own)) and not is_years
    # It has a sentence, and beside that only values that come again in their columns. A question may be a heading.
    sentences = [cell for cell in cells if len(cell.split()) > 4]
    others = [(index, cell) for index, cell in enumerate(cells) if cell.strip() and cell not in sentences]
    recur = all(any(row[index : index + 1] == [cell] for row in below if row != cells) for index, cell in others)
    return bool(sentences) and recur and (bool(others) or not all(cell.rstrip()[-1] in "?:" for cell in sentences))
