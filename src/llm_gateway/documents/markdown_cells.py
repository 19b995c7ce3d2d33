"""Hides the secret cells of the Markdown tables that stand anywhere in a text."""

import re
from collections.abc import Iterable, Iterator

from ..files.masking.cells import Hide, Layout, layout_under

_BAR = re.compile(r"(?<!\\)\|")
_ROW = re.compile(r"^ *\|", re.MULTILINE)
_LINE = re.compile(r".*\n|.+")
_CONTENT = re.compile(r"[^\s`](?:.*[^\s`])?")


def hidden(pieces: Iterable[str], hide: Hide) -> Iterator[str]:
    """Each piece ends with a whole line. A table begins with a bar, as the ones that databases print do too."""
    layout: Layout | None = None

    def row(found: re.Match[str]) -> str:
        nonlocal layout
        if not (line := found[0]).lstrip().startswith("|"):
            layout = layout if line.startswith("+-") else None
        elif layout is None:
            layout = layout_under([cell.strip(" *`") for cell in _BAR.split(line)])
        elif layout:
            cells = layout.applied(1, _BAR.split(line), lambda cell: _CONTENT.sub(lambda each: hide(each[0]), cell))
            return "|".join(cells)
        return line

    for piece in pieces:
        if "|" in piece and _ROW.search(piece):
            yield _LINE.sub(row, piece)
        else:
            layout = None
            yield piece
