"""Reads an earlier output back, as we wrote it or as a spreadsheet has saved it since."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ..documents.tables.table import Row, Table, as_text, same
from ..documents.tables.writing import unguarded
from ..errors import UsageError
from .mentions import MONTHS
from .source import Source

_NUMBER = re.compile(r"[+-]?\d{1,40}(?:[.,]\d{1,40})?(?:[eE][+-]?\d\d?)?")
_DATE = re.compile(r"(\d{1,4})[-/. ](\d\d?)(?:[-/. ]|, )(\d{1,4})(?:[ t](\d\d?):(\d\d)(?::\d\d)?)?")
_MONTH = re.compile(rf"\b({'|'.join(MONTHS)})[a-z]*")
_SHORTENED_FROM = 1e11  # Excel saves a longer number to CSV with six digits.


@dataclass(frozen=True)
class Answered:
    number: int
    text: str
    """As the model would see the row."""
    likeness: str
    cells: Mapping[str, object]
    """Ours, under their plain names: `label`, though the heading is `label_2`."""


def our_columns(table: Table, names: Sequence[str]) -> dict[str, str]:
    """The key of each that is there. Ours follow the input's, so of `label` and `label_2` the last is ours."""
    found: dict[str, str] = {}
    for name in reversed(names):
        for key, heading in reversed(table.headings.items()):
            plain = unguarded(heading).strip()
            if key not in found.values() and (same(plain, name) or same(re.sub(r"_\d+$", "", plain), name)):
                found[name] = key
                break
    return found


def rows(table: Table, ours: Mapping[str, str], source: Source) -> Iterator[Answered]:
    files = _files(source)
    theirs = _their_columns(table, ours, source, has_text=not files)
    for number, row in enumerate(table.rows(), 1):
        if row.fault:
            continue  # It had no answer in the first place.
        cells = {key: unguarded(value) if isinstance(value, str) else value for key, value in row.values.items()}
        given = Row({key: cells[own] for key, own in theirs.items() if own in cells})
        if files:
            given = files.get(as_text(given.values.get(next(iter(source.table.headings)))), Row({}))
        if text := source.read(given)[0]:
            yield Answered(number, text, likeness(given, source), {name: cells.get(key) for name, key in ours.items()})


def likeness(row: Row, source: Source) -> str:
    """The same for a row before and after a spreadsheet has saved it."""
    if row.text is not None:
        return ""
    return source.read(Row({key: unformatted(row.values.get(key)) for key in source.table.headings}))[0]


def unformatted(value: object) -> str:
    """Without what spreadsheets change: line ends, the case of TRUE, and how numbers and dates are spelt."""
    text = unicodedata.normalize("NFC", " ".join(unguarded(as_text(value)).split()))
    if _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        return f"{number:.{6 if abs(number) >= _SHORTENED_FROM else 15}g}"
    if date := _DATE.fullmatch(_MONTH.sub(lambda month: str(MONTHS.index(month[1]) + 1), text.lower())):
        day, time = date.groups()[:3], date.groups("0")[3:]
        return str([*sorted(int(part) % 100 for part in day), *map(int, time)])
    return text.lower() if text.lower() in ("true", "false") else text


def is_of_files(source: Source) -> bool:
    """Then an output has each file's name, in its first column, and not its text."""
    return next((row.text is not None for row in source.table.rows() if not row.fault), False)


def _files(source: Source) -> dict[str, Row]:
    name = next(iter(source.table.headings))
    return {as_text(row.values[name]): row for row in source.table.rows()} if is_of_files(source) else {}


def _their_columns(table: Table, ours: Mapping[str, str], source: Source, *, has_text: bool) -> dict[str, str]:
    """For each of the input's columns, its key in the earlier output."""
    others = [key for key in table.headings if key not in ours.values()]
    alike = {wanted: key for wanted in source.table.headings for key in others if same(unguarded(key), wanted)}
    alike |= {key: key for key in source.table.headings if key in others}
    if not has_text or source.read(Row(dict.fromkeys(alike, "x")))[0]:
        return alike
    # Its one column of text may have another name.
    needed = [key for key in source.table.headings if source.read(Row({key: "x"}))[0]]
    before = list(takewhile(lambda key: key not in ours.values(), table.headings))
    if len(before) == len(needed) == 1:
        return {needed[0]: before[0]}
    raise UsageError(
        f"{table.name} lacks the text of its rows. Give it the column {needed[0][:40]!r}, as in {source.table.name}."
    )
