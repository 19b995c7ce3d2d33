"""Plain aligned tables, which stay whole in a pipe."""

from collections.abc import Sequence

from .printing import show


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The first column is set to the left, the others to the right."""
    lines = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = [line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]
        show("  ".join(cells).rstrip(), bold=line is lines[0])
    show()
