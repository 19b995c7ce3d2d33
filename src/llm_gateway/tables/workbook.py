"""XLSX."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

import openpyxl

from ..errors import GatewayError, TooLargeError
from ..sizes import human
from . import grid, header
from .table import Table, as_text, extent

MAX_UNPACKED_BYTES = 500_000_000

# openpyxl has no error of its own for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError)
_MISREADINGS = (AttributeError, LookupError, TypeError, ValueError)
_CONTROL_CHARACTER = re.compile("_x(00[01][0-9A-F])_")


def table(name: str, file: IO[bytes], column: str | None) -> Table:
    try:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            raise TooLargeError(f"{name} unpacks to over {human(MAX_UNPACKED_BYTES)}, the limit. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which we don't read.
            sheets = dict(_sheets(file))
    except (*_DAMAGE, *_MISREADINGS) as error:
        raise GatewayError(
            f"{name} is not a readable XLSX workbook ({error}). Save it again, as XLSX or CSV."
        ) from error

    def has_column(title: str) -> bool:
        return any(header.names(list(map(as_text, cells)), column) for cells in sheets[title][: header.MOST_TITLE_ROWS])

    if not sheets:
        raise GatewayError(f"{name} has no rows.")
    candidates = list(filter(has_column, sheets)) or list(sheets)
    # A cover sheet or a few notes may come before the data.
    most = max(len(sheets[title]) for title in candidates)
    chosen = next(title for title in candidates if len(sheets[title]) > min(3, most - 1))
    found = grid.table(name, lambda: iter(sheets[chosen]), column, is_delimited=False)
    if others := [title for title in sheets if title != chosen]:
        found.notes.append(f"Read the sheet {chosen!r} only, not {', '.join(map(repr, others))[:80]}.")
    return found


def _sheets(file: IO[bytes]) -> Iterator[tuple[str, list[list[object]]]]:
    """Those that are visible and hold something."""
    formulas = openpyxl.load_workbook(file, read_only=True)
    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        twin: Any = formulas[sheet.title]
        for each in (sheet, twin):
            each.reset_dimensions()  # Some programs state a wrong size, and rows past it would be dropped.
        rows = (
            [[_value(cell) for cell in cells] for cells in sheet.iter_rows()] if sheet.sheet_state == "visible" else []
        )
        if any(None in cells for cells in rows):  # A formula that was never calculated has only its text.
            for cells, written in zip(rows, twin.iter_rows(values_only=True), strict=False):
                cells[:] = [
                    (text if isinstance(text, str) else "") if cell is None else cell
                    for cell, text in zip(cells, written, strict=False)
                ]
        if any(map(extent, rows)):
            yield sheet.title, rows


def _value(cell: Any) -> object:
    value = cell.value
    if value is None:
        return "" if cell.data_type == "str" else None  # "str" is a formula whose result is "".
    if isinstance(value, str):
        return _CONTROL_CHARACTER.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, datetime.datetime):
        return str(value.date() if value.time() == datetime.time() else value)
    if isinstance(value, int) and not isinstance(value, bool) and re.fullmatch("00+", cell.number_format or ""):
        return f"{value:0{len(cell.number_format)}}"  # 7, shown as 007.
    return value if isinstance(value, int | float) else str(value)
