"""Hides the secret cells of a table that is written as text, and leaves all else as it is written."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..errors import FileRefusedError, TooLargeError
from ..files.masking import cells, names
from ..files.masking.cells import Hide, Layout
from . import markdown_cells
from .passages import Kind, extension_of, kind_of
from .tables import dialects, lines, records
from .tables.header import Hints
from .tables.records import Dialect, Record
from .tables.table import MAX_COLUMNS, extent

_START = 64 * 1024
_ROWS_AT_ONCE = 1000
_TELLING_CELL = re.compile(
    rf'(?:^|[,;\t|])[ "]*+(?=[\w .()-]{{0,60}}?(?:{"|".join(names.CUES)}|value))[\w .#/()*:-]++"? *(?:[,;\t|\r]|$)',
    re.MULTILINE,
)
_SPACES = re.compile(" *")
_LINE = re.compile(r"[^\r\n]+")


def hidden(name: str, pieces: Iterable[str], hide: Hide) -> Iterator[str]:
    """The same lines, split elsewhere. The first piece must hold the top rows."""
    rest = iter(pieces)
    first = next(rest, "")
    pieces = chain([first], rest)
    try:
        if not (found := _table(name, first[:_START])):
            yield from markdown_cells.hidden(pieces, hide)
        elif found[1].columns:
            yield from _rows(chain.from_iterable(_lines(pieces)), *found, hide)
        else:  # Each row speaks for itself, and most need not be parsed.
            for some in _lines(pieces):
                yield from _rows(some, *found, hide) if names.has_cue(text := "".join(some)) else [text]
    except TooLargeError as error:
        raise FileRefusedError(name, "too large", str(error)) from error


def _table(name: str, start: str) -> tuple[Dialect, Layout] | None:
    """By its content. The name only settles a doubt."""
    extension = extension_of(name)
    is_named = extension in ("csv", "tsv", "psv")
    sample = list(islice(io.StringIO(start, newline=""), 4 * cells.TOP_ROWS))
    if not (is_named or _TELLING_CELL.search("".join(sample[: cells.TOP_ROWS]).lower())):
        return None
    dialect = dialects.sniff(lambda: sample, "\t" if extension in ("tsv", "tab") else ",", Hints())
    rows = [record.cells[:MAX_COLUMNS] for record in records.read(sample, dialect)]
    layout = cells.layout_of(rows)
    return (dialect, layout) if layout and (is_named or _is_table(name, start, dialect, rows, layout)) else None


def _is_table(name: str, start: str, dialect: Dialect, rows: list[list[str]], layout: Layout) -> bool:
    """Prose and code have commas too, but not as many in each line, or else with a space after them."""
    if (kind := kind_of(name, start)) is Kind.TABLE:
        return True
    top = min((top for top, _ in layout.columns.values()), default=layout.first)
    headings, *below = filter(extent, rows[top:])
    if extent(headings) == 1:
        is_alone = len(headings) == 1 and names.is_outright(headings[0]) and not any(map(extent, rows[:top]))
        fits = [is_alone and " " not in "".join(row) for row in below]
    else:
        is_punctuation = dialect.is_spaced and (kind is Kind.CODE or any(len(each.split()) > 2 for each in headings))
        fits = [not is_punctuation and len(row) == len(headings) for row in below]
    return bool(fits) and sum(fits) >= dialects.MOST_ROWS * len(fits)


def _lines(pieces: Iterable[str]) -> Iterator[list[str]]:
    """The whole lines of each piece."""
    held = ""
    for piece in pieces:
        whole = io.StringIO(held + piece, newline="").readlines()
        held = whole.pop() if whole and not whole[-1].endswith("\n") else ""
        if lines.is_too_big(held):
            raise lines.too_big("One of its lines")
        yield whole
    yield [held] if held else []


def _rows(text: Iterable[str], dialect: Dialect, layout: Layout, hide: Hide) -> Iterator[str]:
    def written(index: int, record: Record) -> str:
        hidden = layout.hidden(index, record.cells, max(0, len(record.cells) - dialect.width))
        if layout.columns and records.looks_like_rows(record, dialect):  # Between stray quotes, it holds other rows.
            hidden |= {at for at, cell in enumerate(record.cells) if "\n" in cell}
        return _without(record, hidden, hide) if hidden else "".join(record.lines)

    rows = (written(index, record) for index, record in enumerate(records.read(text, dialect)))
    while piece := "".join(islice(rows, _ROWS_AT_ONCE)):
        yield piece


def _without(record: Record, hidden: set[int], hide: Hide) -> str:
    """Quotes and line ends stay, so it is still the same row."""
    written, kept, copied, position = "".join(record.lines), list[str](), 0, 0
    for at, cell in enumerate(record.cells[: max(hidden) + 1]):
        spaces = _SPACES.match(written, position)
        start = spaces.end() if spaces else position
        quoted = '"' + cell.replace('"', '""') + '"'
        is_quoted = written.startswith(quoted, start)
        end = start + len(quoted if is_quoted else cell.lstrip(" "))
        if at in hidden:
            inner = written[start + is_quoted : end - is_quoted]
            kept += written[copied : start + is_quoted], _LINE.sub(lambda line: hide(line[0]), inner)
            copied = end - is_quoted
        position = end + 1
    return "".join([*kept, written[copied:]])
