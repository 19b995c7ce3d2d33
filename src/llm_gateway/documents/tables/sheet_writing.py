"""Writes one sheet as XLSX, a row at a time.

openpyxl's writer would cut a long text, round a number to 16 digits, and keep the rows in a named temporary file.
"""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from xml.sax.saxutils import escape

from openpyxl.utils.cell import get_column_letter

from ...errors import TooLargeError
from ...sizes import human
from .table import Cells, Number, as_text

MAX_ROWS = 1_048_576
MAX_CELL_CHARS = 32_767
"""Both are Excel's. It counts the header as a row, and an emoji as two characters."""
MAX_BYTES = 1_000_000_000
"""Of the input's cells. The results need room too, in the 2 GB that a plain zip holds."""

_MOST_DIGITS = 15  # Excel shows zeros for the rest, which would make one long id another.
# What XML forbids is written _x0001_, and so a text that already looks like that has its underscore escaped.
_ESCAPED = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET = "worksheets/sheet1.xml"
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/{_SHEET}" ContentType="{_TYPE}.worksheet+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}">'
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/worksheet" Target="{_SHEET}"/></Relationships>',
}


def fits(value: object) -> bool:
    return len(as_text(value).encode("utf-16-le", "surrogatepass")) // 2 <= MAX_CELL_CHARS


def check(name: str, rows: Iterable[Cells]) -> None:
    """Raises unless a sheet can hold these rows, of which the first is the header."""
    size = 0
    for number, cells in enumerate(rows):
        size += len(_row(number + 1, cells).encode())
        if number == MAX_ROWS:
            fault = f"Excel takes {MAX_ROWS - 1:,} rows below the header, and there are more"
        elif not all(map(fits, cells)):
            place = f"row {number:,}" if number else "the header"
            fault = f"Excel takes {MAX_CELL_CHARS:,} characters in a cell, and {place} has a longer one"
        elif size > MAX_BYTES:
            fault = f"they take over {human(MAX_BYTES)} as a sheet, the limit"
        else:
            continue
        raise TooLargeError(f"{name} cannot hold the rows: {fault}. Choose a .csv or .jsonl output.")


def write(path: Path, rows: Iterable[Cells]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _PARTS.items():
            archive.writestr(name, _DECLARATION + content)
        with io.TextIOWrapper(archive.open(f"xl/{_SHEET}", "w"), "utf-8", newline="") as sheet:
            sheet.write(f"{_DECLARATION}<worksheet {_MAIN}><sheetData>")
            sheet.writelines(_row(number, cells) for number, cells in enumerate(rows, 1))
            sheet.write("</sheetData></worksheet>")


def _row(number: int, cells: Sequence[object]) -> str:
    written = (_cell(f"{get_column_letter(index)}{number}", value) for index, value in enumerate(cells, 1))
    return f'<row r="{number}">{"".join(written)}</row>'


def _cell(place: str, value: object) -> str:
    if not (text := as_text(value)):
        return ""
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float | Number) and _is_exact(text):
        return f'<c r="{place}"><v>{text}</v></c>'
    text = escape(_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text), {"\r": "&#13;"})
    return f'<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _is_exact(number: str) -> bool:
    """Whether Excel would keep every digit."""
    if (digits := number.removeprefix("-")).isdigit():
        return len(digits) <= _MOST_DIGITS
    try:
        return math.isfinite(kept := float(number)) and Decimal(repr(kept)) == Decimal(number)
    except ArithmeticError:  # An exponent beyond even a Decimal.
        return False
