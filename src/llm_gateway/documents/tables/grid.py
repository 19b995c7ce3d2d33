"""Makes a table of a grid of cells."""

from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile, islice

from ...errors import GatewayError, TooLargeError
from ...files.masking import quoted
from . import header
from .header import Hints, Sample
from .table import MAX_COLUMNS, Cells, Row, Table, as_text, extent, head, unused

SAMPLE_ROWS = 200

_SAMPLE_CELL_CHARS = 200
_OPTION = "header_row (--header-row)"


def table(name: str, grid: Callable[[], Iterator[Cells]], hints: Hints, *, is_delimited: bool) -> Table:
    start, has_header, notes = _place(name, grid, hints)
    first = list(map(as_text, next(islice(grid(), start, None))))
    headings = first[: extent(first)] if has_header else []
    usual = header.usual_extent(sample_of(name, islice(grid(), start, None)))
    room = len(first) if has_header else max(len(first), usual)

    def rows() -> Iterator[Row]:
        for cells in islice(grid(), start + has_header, None):
            width = extent(cells)
            # In a file of one column, "" is how an empty cell is told from an empty line.
            if width or (is_delimited and room == 1 and cells == [""]):
                while len(keys) < width:
                    add("")
                yield Row(dict(zip(keys, [*cells, *[""] * len(keys)], strict=False)), fault(cells, width))

    def fault(cells: Cells, width: int) -> str | None:
        """An unquoted separator has probably split the text, and the model would see only a part."""
        if is_delimited and width > room and (width > usual or as_text(cells[room]).startswith(" ")):
            return f"the row has {width} cells, and the {'header' if has_header else 'others'} {len(headings) or room}"
        return None

    def add(heading: str) -> None:
        if len(keys) == MAX_COLUMNS:
            raise _too_wide(name)
        keys.append(unused(heading if heading.strip() else f"column_{len(keys) + 1}", keys))
        found.headings[keys[-1]] = heading if len(keys) <= len(headings) else keys[-1]

    found = Table(name, rows, notes=notes)
    keys: list[str] = []
    for heading in headings or [""] * usual:
        add(heading)
    return found


def sample_of(name: str, grid: Iterable[Cells]) -> Sample:
    """The first rows, and of each cell enough to tell its kind."""
    sample = []
    rows = dropwhile(lambda cells: not extent(cells), grid)
    for cells in head(rows, SAMPLE_ROWS, lambda cells: sum(len(as_text(cell)) + 1 for cell in cells)):
        if extent(cells) > MAX_COLUMNS:
            raise _too_wide(name)
        sample.append([as_text(cell).strip()[:_SAMPLE_CELL_CHARS] for cell in cells[:MAX_COLUMNS]])
    return sample


def _place(name: str, grid: Callable[[], Iterator[Cells]], hints: Hints) -> tuple[int, bool, list[str]]:
    """The table's first row, whether that is a header, and what the user should know of the choice."""
    if hints.header_row:
        if not extent(next(islice(grid(), hints.header_row - 1, None), ())):
            raise GatewayError(
                f"Row {hints.header_row} of {name} is empty. Set {_OPTION} to the row with the headings."
            )
        return hints.header_row - 1, True, []
    top = next((index for index, cells in enumerate(grid()) if extent(cells)), None)
    if top is None:
        raise GatewayError(f"{name} has no rows.")
    if hints.header_row == 0:
        return top, False, []
    sample = sample_of(name, grid())
    index = header.find(sample, hints.column)
    if index is None:
        return top, False, [f"Found no header, so the columns are column_1 and so on. If there is one, set {_OPTION}."]
    if not index and header.is_beyond_doubt(sample, hints.column):
        return top, True, []
    note = f"Took row {top + index + 1} as the header ({_shown(sample[index])})"
    if index:
        note += f", and skipped {sum(map(any, sample[:index]))} above it (from {_shown(sample[0])})"
    return top + index, True, [f"{note}. If that is wrong, set {_OPTION}: 0 means none."]


def _shown(cells: list[str]) -> str:
    return quoted(", ".join(filter(None, cells)), 50)


def _too_wide(name: str) -> TooLargeError:
    return TooLargeError(f"{name} has over {MAX_COLUMNS} columns, the limit. Remove those that are not needed.")
