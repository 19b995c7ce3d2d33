"""The fields of a table or of JSON, with their commonest values and a sample."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from ...documents import loading
from ...documents.plain import plain
from ...documents.tables.table import Row, as_text
from ...errors import GatewayError
from ...files.masking import MASK, keys, mask
from ...files.sources import Opener
from ...progress import Progress
from ...sizes import counted
from .. import clean
from ..clean import shortened
from . import values
from .outline import Item, Outline, as_value
from .values import ValueCounts

MAX_DOCUMENT_BYTES = 20_000_000
"""Of JSON that is not a list of records, and so is held whole."""

_MOST_FIELDS = 2000
_DEEPEST = 8
_MOST_KEYS = 40  # An object with more is a map from names to like things, which share the field `*`.
_LONGEST_VALUE = 200
_SAMPLE = 3
_SAMPLE_RANK = 2.9  # A field's rank is its depth. So the first row comes after two levels of fields, before the rest.
_FEWEST_ROWS = 10
_BATCH = 5000
_ADVICE = " If that is wrong"  # What follows in a table's note names an option that only a batch has.

Field = tuple[str, ...]


class _Fields:
    def __init__(self) -> None:
        self.columns: dict[Field, ValueCounts] = {}
        self.filled: Counter[Field] = Counter()
        self.has_more = False
        self._pending: dict[Field, list[str]] = {}

    def add(self, record: Mapping[str, object], *, is_row: bool) -> None:
        for field, value in _leaves(record, (), is_row=is_row):
            if field not in self._pending:
                if len(self._pending) >= _MOST_FIELDS:
                    self.has_more = True
                    continue
                self._pending[field], self.columns[field] = [], ValueCounts()
            if value:
                self._pending[field].append(value if len(value) <= _LONGEST_VALUE else _long(value))

    def settle(self) -> None:
        for field, pending in self._pending.items():
            self.columns[field].counts.update(pending)
            self.filled[field] += len(pending)
            pending.clear()
        values.bound(self.columns.values())


def outline(opener: Opener, name: str, progress: Progress, *, is_json: bool) -> Outline:
    """Raises GatewayError if it cannot be read as either."""
    try:
        with opener() as file, loading.masked_table(file, _with_suffix(name, is_json=is_json)) as table:
            found = _of_rows(table.rows(), progress)
            if not found.items:  # No rows, but there may be a header.
                found = Outline("no rows", [Item(_name((each,)), 0, "field", "Fields:") for each in table.headings])
            found.items[:0] = [Item(f"Note: {_shown(note.partition(_ADVICE)[0])}", -1) for note in table.notes]
            # A short list inside an object is no table: what stands beside it matters as much.
            if not (is_json and table.notes) or len(list(islice(table.rows(), _FEWEST_ROWS))) == _FEWEST_ROWS:
                return found
    except GatewayError:
        if not is_json:
            raise
        return _of_document(opener, name, progress)
    with suppress(GatewayError):
        return _of_document(opener, name, progress)
    return found


def _with_suffix(name: str, *, is_json: bool) -> str:
    """A table's reader goes by the name, and that of a pipe or a .txt file does not tell what the text has shown."""
    suffixes = (".json", ".jsonl", ".ndjson") if is_json else (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
    return name if name.lower().removesuffix(".gz").endswith(suffixes) else name + suffixes[0]


def _of_document(opener: Opener, name: str, progress: Progress) -> Outline:
    with opener() as file:
        try:
            document = loading.masked_json(file, name, MAX_DOCUMENT_BYTES)
        except json.JSONDecodeError as error:
            raise GatewayError(f"{name} is not valid JSON in line {error.lineno:,}.") from error
        except RecursionError as error:
            raise GatewayError(f"{name} is nested too deep.") from error
    return _of_rows([Row(document if isinstance(document, dict) else {"[]": document})], progress, is_table=False)


def _of_rows(rows: Iterable[Row], progress: Progress, *, is_table: bool = True) -> Outline:
    fields, count, faulty = _Fields(), 0, 0
    sample: list[tuple[int, Row]] = []
    for count, row in enumerate(rows, 1):
        faulty += bool(row.fault)
        fields.add(row.values, is_row=is_table)
        if len(sample) < _SAMPLE and not row.fault:
            sample.append((count, row))
        if count % _BATCH == 0:
            progress.count("counting rows", count, None)
            fields.settle()
    fields.settle()
    summary = f"{counted(count, 'row')}, {'over ' * fields.has_more}{counted(len(fields.columns), 'field')}"
    found = Outline(summary + (f", {counted(faulty, 'malformed row')}" if faulty else ""))
    for index, (field, column) in enumerate(fields.columns.items()):
        described = f"{_name(field)}: {_described(column, fields.filled[field], count)}"
        found.items.append(Item(described, len(field) + index / _MOST_FIELDS, "field", "Fields:"))
    for order, (number, row) in enumerate(sample if count > 1 else []):
        cells = (f"{_name(field)}={_as_value(value)}" for field, value in _leaves(row.values, (), is_row=True))
        found.items.append(Item(f"row {number}: {' '.join(cells)}", _SAMPLE_RANK + _DEEPEST * order, group="Sample:"))
    return found


def _leaves(value: object, field: Field, *, is_row: bool = False) -> Iterator[tuple[Field, str]]:
    if isinstance(value, str):
        yield field, value.strip()
    elif isinstance(value, Mapping) and value and len(field) < _DEEPEST:
        is_map = len(value) > _MOST_KEYS and not is_row
        for key, each in value.items():
            if isinstance(each, str):
                yield (*field, "*" if is_map else key), each.strip()
            else:
                yield from _leaves(each, (*field, "*" if is_map else key))
    elif isinstance(value, list) and value and len(field) < _DEEPEST:
        for each in value:
            yield from _leaves(each, (*field, "[]"))
    else:
        yield field, _flat(value)


def _flat(value: object) -> str:
    """What is nested deeper than we go is not shown."""
    return as_text(value) if not isinstance(value, Mapping | list) else clean.ELLIPSIS * bool(value)


def _described(column: ValueCounts, filled: int, rows: int) -> str:
    if not filled:
        return "empty"
    if column.counts.keys() == {MASK}:
        return f"{counted(filled, 'value')}, masked"
    if rows == filled == 1:
        return _as_value(next(iter(column.counts)))
    parts = [counted(filled, "value")] * (filled != rows)
    span = column.span()
    if span:
        parts.append(_shown(span))
    if column.is_all_different():
        parts.append("no repeats seen" if span else f"no repeats seen, such as {_as_value(next(iter(column.counts)))}")
    elif not span or column.has_favourite():
        parts.append(column.listing(show=_as_value))
    return "; ".join(parts)


def _name(field: Field) -> str:
    name = shortened(_shown(".".join(field).replace(".[]", "[]")), 80)
    return name if name[:1].isalnum() else json.dumps(name, ensure_ascii=False)


def _long(value: str) -> str:
    """Short enough to hold, and still equal only to the same value."""
    return f"{_shown(value)[:_LONGEST_VALUE]}{clean.ELLIPSIS}\0{hash(value)}"


def _as_value(value: str) -> str:
    return as_value(_shown(value.partition("\0")[0]))


def _shown(value: str) -> str:
    """Masked before it is cut."""
    return mask(plain(value[: _LONGEST_VALUE + keys.REACH]))
