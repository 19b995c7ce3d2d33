"""JSON Lines, a JSON array, or plain lines."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TextIO

from ...errors import GatewayError, TooLargeError
from . import lines
from .json_stream import DECODER, Cursor
from .table import MAX_COLUMNS, Row, Table, head

MAX_DEPTH = 100
TEXT = "text"
_SAMPLE_LINES = 20

_OPENING = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:"|[-\d.]+,\s*\n))')


def plain_lines(name: str, text: TextIO) -> Table:
    return Table(name, lambda: (Row({TEXT: line}) for line in _lines(name, text)), {TEXT: TEXT})


def json_table(name: str, text: TextIO, *, is_named_lines: bool) -> Table:
    """By its content, since .json files often hold JSON Lines, and the reverse."""
    notes: list[str] = []
    values = None if _is_lines(name, text) else _document(name, text, notes, is_named_lines=is_named_lines)

    def rows() -> Iterator[Row]:
        for row in map(_of_value, values()) if values else map(_row, _lines(name, text)):
            if not row.values.keys() <= found.headings.keys():
                found.headings.update({key: key for key in islice(row.values, MAX_COLUMNS + 1)})
                if len(found.headings) > MAX_COLUMNS:
                    raise _too_many_keys(name)
            yield row

    found = Table(name, rows, notes=notes)
    return found


def is_json(name: str, text: TextIO) -> bool:
    """By its start. A log's lines may begin with a bracket too."""
    text.seek(0)
    if _OPENING.match(text.read(10_000)):
        return True
    first = _first_lines(name, text)
    return 2 * sum(line.startswith(("[", "{")) and not _row(line).fault for line in first) >= max(1, len(first))


def _is_lines(name: str, text: TextIO) -> bool:
    try:
        first = _first_lines(name, text)
    except TooLargeError:  # A whole document may be on one line.
        return False
    if len(first) < 2:
        return False
    objects = sum(line.startswith("{") and not _row(line).fault for line in first)
    return not _row(first[0]).fault or (objects >= len(first) / 2 and not first[0].startswith("["))


def _first_lines(name: str, text: TextIO) -> list[str]:
    return [line.lstrip() for line in head(_lines(name, text), _SAMPLE_LINES, len)]


def _lines(name: str, text: TextIO) -> Iterator[str]:
    return (line.rstrip("\r\n") for line in lines.of(name, text) if not line.isspace())


def _row(line: str) -> Row:
    try:
        value = DECODER.decode(line)
        if line.count("[") + line.count("{") <= MAX_DEPTH or _depth(value) <= MAX_DEPTH:
            return _of_value(value)
    except ValueError as error:
        return Row({"raw_line": line}, f"invalid JSON: {error}")
    except RecursionError:
        pass
    return Row({"raw_line": line}, f"nested over {MAX_DEPTH} deep")


def _of_value(value: Any) -> Row:
    return Row(value if isinstance(value, dict) else {TEXT: value})


def _document(name: str, text: TextIO, notes: list[str], *, is_named_lines: bool) -> Callable[[], Iterator[Any]]:
    """The rows are an array's elements, those of the list in a lone object, or several values as jq prints them."""

    def values() -> Iterator[Any]:
        cursor = Cursor(name, text)
        if wrapper is not None:
            for key in cursor.names():
                yield from (value for value in _within(cursor) if key == wrapper)
        while cursor.peek():
            yield from _within(cursor)

    # In a .jsonl file, the one object is the one row.
    wrapper = None if is_named_lines else _wrapper(Cursor(name, text))
    if wrapper is not None:
        notes.append(f"The rows are those under {wrapper[:40]!r}.")
    return values


def _within(cursor: Cursor) -> Iterator[Any]:
    """The elements of the array that comes next, or else the one value."""
    try:
        for value in cursor.elements() if cursor.peek() == "[" else [cursor.value()]:
            if _depth(value) > MAX_DEPTH:
                raise RecursionError
            yield value
    except RecursionError:
        raise GatewayError(f"{cursor.name} is nested over {MAX_DEPTH} deep, the limit.") from None


def _wrapper(cursor: Cursor) -> str | None:
    """The key that holds the rows, if the document is one object around them."""
    if cursor.peek() != "{":
        return None
    count, lists = 0, {}
    for count, key in enumerate(cursor.names(), 1):
        if count > MAX_COLUMNS:
            raise _too_many_keys(cursor.name)
        is_list = cursor.peek() == "["
        for index, value in enumerate(_within(cursor)):
            if is_list and not index:
                lists[key] = isinstance(value, dict)
    keys = [] if cursor.peek() else [key for key, has_objects in lists.items() if has_objects or count == 1]
    if len(keys) > 1:
        raise GatewayError(
            f"{cursor.name} holds several lists ({', '.join(keys)[:200]}). Save the one that you want by itself."
        )
    return keys[0] if keys else None


def _too_many_keys(name: str) -> TooLargeError:
    return TooLargeError(f"{name} has over {MAX_COLUMNS} different keys, the limit. Save it as a list of objects.")


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return depth
