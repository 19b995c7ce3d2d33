"""Makes a table of a grid of cells."""

from collections.abc import Callable, Iterator
from itertools import islice

from ..errors import GatewayError
from . import header
from .table import MAX_COLUMNS, Cells, Row, Table, as_text, extent, unused

SAMPLE_ROWS = 200


def table(name: str, grid: Callable[[], Iterator[Cells]], column: str | None, *, is_delimited: bool) -> Table:
    sample = [[as_text(cell) for cell in cells] for cells in islice(grid(), SAMPLE_ROWS)]
    if not any(map(extent, sample)):
        raise GatewayError(f"{name} has no rows.")
    start, has_header = header.find(sample, column)
    first = sample[start]
    headings = first[: extent(first)] if has_header else [""] * extent(first)
    usual = max(len(first), header.usual_extent(sample[start:]))

    def rows() -> Iterator[Row]:
        for cells in islice(grid(), start + has_header, None):
            width = extent(cells)
            # In a file of one column, "" is how an empty cell is told from an empty line.
            if width or (is_delimited and len(first) == 1 and cells == [""]):
                while len(keys) < width:
                    add("")
                yield Row(dict(zip(keys, [*cells, *[""] * len(headings)], strict=False)), fault(cells, width))

    def fault(cells: Cells, width: int) -> str | None:
        """An unquoted separator has probably split the text, and the model would see only a part."""
        if is_delimited and width > len(first) and (width > usual or as_text(cells[len(first)]).startswith(" ")):
            return f"the row has {width} cells, and the header {len(headings)}"
        return None

    def add(heading: str) -> None:
        if len(keys) == MAX_COLUMNS:
            raise GatewayError(f"{name} has over {MAX_COLUMNS} columns, the limit.")
        keys.append(unused(heading if heading.strip() else f"column_{len(keys) + 1}", keys))
        found.headings[keys[-1]] = heading if has_header and len(keys) <= len(headings) else keys[-1]

    found = Table(name, rows)
    keys: list[str] = []
    for heading in headings:
        add(heading)
    if title := [" ".join(filter(None, cells)) for cells in sample[:start] if extent(cells)]:
        found.notes.append(f"Skipped {len(title)} row(s) above the header, from {title[0][:40]!r}.")
    if not has_header:
        found.notes.append("The first row looks like data, so the columns are named column_1 and so on.")
    return found
