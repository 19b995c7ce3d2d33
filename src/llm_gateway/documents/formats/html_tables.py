"""Follows a web page's tables while it is parsed, so that secret cells are hidden before they become text."""

from dataclasses import dataclass, field

from ...files.masking.cells import Hide, Layout, layout_under

_CELL_CHARS = 400  # A page may be laid out in one cell.


@dataclass
class _Table:
    layout: Layout | None = None
    """Known once the first row has ended."""
    row: list[str] = field(default_factory=list)


class OpenTables:
    def __init__(self, hide: Hide) -> None:
        self._hide = hide
        self._tables: list[_Table] = []

    def start(self, tag: str) -> None:
        if tag == "table":
            self._tables.append(_Table())
        elif self._tables and tag in ("td", "th"):
            self._tables[-1].row.append("")
        elif self._tables and tag == "tr":
            table = self._tables[-1]
            if table.layout is None and table.row:
                table.layout = layout_under(table.row)
            table.row = []

    def end(self, tag: str) -> None:
        if tag == "table" and self._tables:
            self._tables.pop()

    def shown(self, text: str) -> str:
        """Takes each piece of the page's text in turn."""
        if not (self._tables and (table := self._tables[-1]).row and text.strip()):
            return text
        table.row[-1] = (table.row[-1] + text)[:_CELL_CHARS]
        is_secret = table.layout and len(table.row) - 1 in table.layout.hidden(1, table.row)
        return self._hide(text.strip()) if is_secret else text
