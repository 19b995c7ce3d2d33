"""XLSX."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import IO, Any

import openpyxl
from openpyxl.reader.excel import ExcelReader

from ...errors import GatewayError
from . import grid, header, package
from .header import Hints
from .table import Table, as_text, extent

MAX_CELLS = 20_000_000
"""With the empty ones to the left of and above others."""
MAX_CHARS = 500_000_000

# openpyxl has no error of its own for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError)
_MISREADINGS = (AttributeError, LookupError, TypeError, ValueError)
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F|D[89A-F][0-9A-F]{2}|FFF[EF])_")  # For what XML forbids, and for `_`.
_ELAPSED = re.compile(r"\[(h+|m+|s+)\](:mm?)?(:ss?)?(?:\.(0+))?", re.IGNORECASE)
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_EMPTY_ROW_CELLS = 10  # What a row costs before its first cell.

Rows = list[list[object]]


class Book:
    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._name, self._file = name, file
        self._parts = package.survey(name, zipfile.ZipFile(file))
        reader: Any = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
        reader.read()
        self._sheets = reader.wb
        self._paths = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
        self.visible = [sheet.title for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
        self.hidden = [sheet.title for sheet in reader.wb.worksheets if sheet.sheet_state != "visible"]

    def top(self, title: str) -> Rows:
        """The first rows that hold something."""
        return list(islice(filter(extent, _rows(self._name, self._sheets[title])), header.MOST_TITLE_ROWS))

    def rows(self, title: str) -> Rows:
        rows = list(_rows(self._name, self._sheets[title]))
        part = self._parts.get(self._paths[title], package.Part())
        if part.has_formulas and any(None in cells for cells in rows):
            _fill_formulas(rows, self._formulas[title])
        _fill_merges(rows, part.merges)
        for cells in rows:
            cells[:] = ["" if cell is None else cell for cell in cells]
        return rows

    @cached_property
    def _formulas(self) -> Any:
        return openpyxl.load_workbook(self._file, read_only=True, keep_links=False)


@contextmanager
def opened(name: str, file: IO[bytes]) -> Iterator[Book]:
    """Damage may show only when a sheet is read."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which we don't read.
            yield Book(name, file)
    except (*_DAMAGE, *_MISREADINGS) as error:
        raise GatewayError(
            f"{name} is not a readable XLSX workbook ({error}). Save it again, as XLSX or CSV."
        ) from error


def table(name: str, file: IO[bytes], hints: Hints) -> Table:
    with opened(name, file) as book:
        tops = {title: top for title in book.visible if (top := book.top(title))}
        if not tops:
            raise GatewayError(f"{name} has no rows.")
        chosen = _choose(tops, hints.column)
        rows = book.rows(chosen)
    found = grid.table(name, lambda: iter(rows), hints, is_delimited=False)
    if others := ", ".join(repr(title) for title in tops if title != chosen):
        found.notes.append(f"Read the sheet {chosen!r} only, not {others[:80]}.")
    return found


def cost(cells: list[object]) -> int:
    """What a row counts against MAX_CELLS."""
    return max(len(cells), _EMPTY_ROW_CELLS)


def _choose(tops: dict[str, Rows], column: str | None) -> str:
    named = [title for title, top in tops.items() if any(header.names(list(map(as_text, row)), column) for row in top)]
    # A cover sheet or a few notes may come before the data.
    most = max(len(tops[title]) for title in named or tops)
    return next(title for title in named or tops if len(tops[title]) > min(3, most - 1))


def _rows(name: str, sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be dropped.
    count = size = 0
    for cells in sheet.iter_rows():
        values = list(map(_value, cells))
        count += cost(values)
        size += sum(len(value) for value in values if isinstance(value, str))  # One stored text may fill any number.
        if count > MAX_CELLS or size > MAX_CHARS:
            amount = f"{MAX_CELLS:,} cells, with the empty ones" if count > MAX_CELLS else f"{MAX_CHARS:,} characters"
            raise package.too_large(name, f"over {amount}")
        yield values


def _fill_formulas(rows: Rows, sheet: Any) -> None:
    """A formula that was never calculated has only its text."""
    sheet.reset_dimensions()
    for cells, written in zip(rows, sheet.iter_rows(values_only=True), strict=False):
        for index, text in enumerate(written):
            if cells[index] is None and isinstance(text, str):
                cells[index] = text


def _fill_merges(rows: Rows, merges: dict[int, dict[int, int]]) -> None:
    """Down, and not across, where it would repeat a text in one row. A row with nothing of its own stays empty."""
    reaching: dict[int, tuple[int, object]] = {}
    for number, cells in enumerate(rows, 1):
        if reaching and extent(cells):
            reaching = {index: merge for index, merge in reaching.items() if merge[0] >= number}
            for index, (_, value) in reaching.items():
                cells += [None] * (index + 1 - len(cells))
                cells[index] = value
        for index, bottom in merges.get(number, {}).items():
            if index < len(cells) and cells[index] is not None:
                reaching[index] = bottom, cells[index]


def _value(cell: Any) -> object:
    value = cell.value
    if value is None:
        return "" if cell.data_type == "str" else None  # "str" is a formula whose result is "".
    if isinstance(value, str):
        return _unescaped(value) if "_x" in value else value
    if isinstance(value, datetime.datetime):
        return str(value.date() if value.time() == datetime.time() else value)
    if isinstance(value, datetime.timedelta):
        return _elapsed(value.total_seconds(), cell.number_format)
    if isinstance(value, int) and not isinstance(value, bool) and re.fullmatch("00+", cell.number_format or ""):
        return f"{value:0{len(cell.number_format)}}"  # 7, shown as 007.
    return value if isinstance(value, int | float) else str(value)


def _unescaped(text: str) -> str:
    units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")  # Joins an emoji's halves.


def _elapsed(seconds: float, number_format: str) -> str:
    """As `[h]:mm`, `[mm]:ss` and their like show it."""
    found = _ELAPSED.search(number_format)
    first, *others, decimals = found.groups("") if found else ("h", ":mm", ":ss", "")
    whole, _, fraction = f"{abs(seconds):.{len(decimals)}f}".partition(".")
    count, rest = divmod(int(whole), _SECONDS[first[0].lower()])
    shown = f"{count:0{len(first)}}"
    for unit in filter(None, others):
        count, rest = divmod(rest, _SECONDS[unit[1].lower()])
        shown += f":{count:02}"
    return "-" * (seconds < 0) + shown + (f".{fraction}" if fraction else "")
