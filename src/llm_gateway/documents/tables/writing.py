"""Writes CSV, TSV or JSON Lines."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...errors import UsageError
from .table import Number, as_json, as_text

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None}
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# Numbers, amounts and phone numbers: with no letter in it but an exponent or an extension, a cell can call nothing.
_HARMLESS = re.compile(
    r"\s*(?:-+|[+-] ?[$€£]?(?:[\d.,(][\d\s.,()'/-]*)(?:[eE][+-]?\d+|(?:x|ext\.?) ?\d+|[%$€£])?|\+)\s*"
)
_HALF_A_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # From JSON. The rest stand for undecodable bytes.


def check_name(name: str) -> None:
    if Path(name).suffix.lower() not in _SEPARATORS:
        raise UsageError(f"The output {name} must end in .csv, .tsv or .jsonl.")


def write(path: Path, suffix: str, headings: Mapping[str, str], rows: Iterable[Mapping[str, object]]) -> int:
    """Returns how many cells were kept from running as formulas."""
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
