"""Writes CSV, TSV, JSON Lines or XLSX."""

import csv
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

from ...errors import UsageError
from .table import Number, Table, as_json, as_text

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None}
_WORKBOOK = ".xlsx"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# Numbers, amounts and phone numbers: with no letter in it but an exponent or an extension, a cell can call nothing.
_HARMLESS = re.compile(
    r"\s*(?:-+|[+-] ?[$€£]?(?:[\d.,(][\d\s.,()'/-]*)(?:[eE][+-]?\d+|(?:x|ext\.?) ?\d+|[%$€£])?|\+)\s*"
)
_HALF_A_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # From JSON. The rest stand for undecodable bytes.


def check_name(name: str) -> None:
    if Path(name).suffix.lower() not in (*_SEPARATORS, _WORKBOOK):
        raise UsageError(f"The output {name} must end in .csv, .tsv, .jsonl or .xlsx.")


def check_room(name: str, suffix: str, table: Table) -> None:
    """Raises if an output of this kind could not hold the table."""
    if suffix.lower() == _WORKBOOK:
        from . import sheet_writing

        rows = (list(row.values.values()) for row in table.rows())
        sheet_writing.check(name, chain([list(table.headings.values())], rows))


def fits(suffix: str, values: Iterable[object]) -> bool:
    if suffix.lower() != _WORKBOOK:
        return True
    from . import sheet_writing

    return all(map(sheet_writing.fits, values))


def unguarded(text: str) -> str:
    """Without the apostrophe that keeps it from running as a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def write(path: Path, suffix: str, headings: Mapping[str, str], rows: Iterable[Mapping[str, object]]) -> int:
    """Returns how many cells were kept from running as formulas."""
    if suffix.lower() == _WORKBOOK:
        from . import sheet_writing

        cells = ([row.get(key) for key in headings] for row in rows)
        sheet_writing.write(path, chain([list(headings.values())], cells))
        return 0
    separator, guarded = _SEPARATORS[suffix.lower()], 0

    def cell(value: object) -> str:
        nonlocal guarded
        text = as_text(value)
        if _FORMULA.match(text) and not isinstance(value, Number) and not _HARMLESS.fullmatch(text):
            guarded += 1
            text = f"'{text}"
        return text if text.isascii() else _HALF_A_PAIR.sub("\ufffd", text)

    if separator is None:
        # A lone surrogate is written as JSON's own escape for it.
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(as_json(row) + "\n" for row in rows)
        return 0
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(cell, headings.values()))
        writer.writerows([cell(row.get(key)) for key in headings] for row in rows)
    return guarded
