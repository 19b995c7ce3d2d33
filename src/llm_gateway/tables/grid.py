"""Finds the table in a grid of cells: under its title, and with or without a header."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from ..errors import GatewayError
from .table import Row, Table, as_text, same, unused

Cells = Sequence[object]

SAMPLE_ROWS = 200
MAX_COLUMNS = 1000
_MOST_TITLE_ROWS = 30
_NUMERIC = re.compile(r"\s*[-+(]?[$€£]?\d[\d.,:/ T-]*[%)]?\s*")


def table(name: str, grid: Callable[[], Iterator[Cells]], column: str | None) -> Table:
    sample = [[as_text(cell) for cell in cells] for cells in islice(grid(), SAMPLE_ROWS)]
    if not any(map(extent, sample)):
        raise GatewayError(f"{name} has no rows.")
    named = (i for i, cells in enumerate(sample[:_MOST_TITLE_ROWS]) if column and any(same(c, column) for c in cells))
    guess = _first_table_row(sample)
    candidates = list(named)
    start = guess if guess in candidates or not candidates else candidates[0]
    has_header = bool(candidates) or not _is_data(sample[start], sample[start + 1 :])
    header = sample[start][: extent(sample[start])] if has_header else [""] * extent(sample[start])

    def rows() -> Iterator[Row]:
        for cells in islice(grid(), start + has_header, None):
            if width := extent(cells):
                while len(keys) < width:
                    add("")
                # In a row with too many cells, an unquoted separator has probably split the text.
                fault = f"the row has {width} cells, and the header {len(header)}" if width > usual else None
                yield Row(dict(zip(keys, [*cells, *[""] * len(header)], strict=False)), fault)

    def add(heading: str) -> None:
        if len(keys) == MAX_COLUMNS:
            raise GatewayError(f"{name} has over {MAX_COLUMNS} columns, the limit.")
        keys.append(unused(heading if heading.strip() else f"column_{len(keys) + 1}", keys))
        found.headings[keys[-1]] = heading if has_header and len(keys) <= len(header) else keys[-1]

    found = Table(name, rows)
    keys: list[str] = []
    usual = max(len(header), len(sample[start]), _usual_extent(sample[start:]))
    for heading in header:
        add(heading)
    if title := [" ".join(filter(None, cells)) for cells in sample[:start] if extent(cells)]:
        found.notes.append(f"Skipped {len(title)} row(s) above the header, from {title[0][:40]!r}.")
    if not has_header:
        found.notes.append("The first row looks like data, so the columns are named column_1 and so on.")
    return found


def extent(cells: Cells) -> int:
    """Up to the last cell that holds something."""
    return next((n for n in range(len(cells), 0, -1) if as_text(cells[n - 1]).strip()), 0)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _usual_extent(rows: Sequence[Sequence[str]]) -> int:
    counts = Counter(filter(None, map(extent, rows)))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _first_table_row(sample: list[list[str]]) -> int:
    filled = [index for index, cells in enumerate(sample) if extent(cells)]
    width = _usual_extent(sample)
    # A header may lack a name for its last column. A title has just one cell, or a few.
    wide = [index for index in filled if extent(sample[index]) >= max(min(width, 2), width - 1)]
    first = wide[0]
    # A title can be as wide as the table ("Sales, 2026"). Then a gap or a fuller row follows, with the real header.
    for above, below in pairwise(wide[:_MOST_TITLE_ROWS]):
        is_set_off = below > above + 1 or _filled(sample[above]) < _filled(sample[below])
        if _is_data(sample[below], sample[below + 1 :]):
            break
        if is_set_off and _is_header(sample[below], sample[below + 1 :]):
            return below
    return first


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    filled = [cells for cells in rows if extent(cells)]
    counts = Counter(index for cells in filled for index, cell in enumerate(cells) if _NUMERIC.fullmatch(cell))
    return [index for index, count in counts.items() if count >= 0.8 * len(filled)]


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """It has numbers wherever the rows below do, and they are not the years of a header."""
    numeric = _numeric_columns(below)
    has_numbers = all(index < len(cells) and _NUMERIC.fullmatch(cells[index]) for index in numeric)
    is_years = all(re.fullmatch(r"(19|20)\d\d", cells[index].strip()) for index in numeric if index < len(cells))
    return bool(numeric) and has_numbers and not (is_years and len(numeric) > 1)


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    names = cells[: extent(cells)]
    is_terse = all(0 < len(name.split()) <= 3 and not _NUMERIC.fullmatch(name) for name in names)
    later = [cell for row in below for cell in row if cell.strip()]
    is_unlike_the_rest = bool(_numeric_columns(below)) or sum(len(cell.split()) > 3 for cell in later) > len(later) / 3
    return is_terse and is_unlike_the_rest
