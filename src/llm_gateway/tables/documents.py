"""JSON Lines, a JSON array, or plain lines."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from ..errors import GatewayError, TooLargeError
from .table import MAX_COLUMNS, Number, Row, Table

MAX_JSON_CHARS = 100_000_000
MAX_DEPTH = 100
TEXT = "text"

_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=Number, strict=False)


def plain_lines(name: str, text: TextIO) -> Table:
    return Table(name, lambda: (Row({TEXT: line}) for line in _lines(text)), {TEXT: TEXT})


def json_table(name: str, text: TextIO, *, is_named_lines: bool) -> Table:
    """By its content, since .json files often hold JSON Lines, and the reverse."""
    notes: list[str] = []
    held = None
    if not _is_lines(text):
        values = _whole(name, text)
        # In a .jsonl file, the one object is the one row.
        is_row = len(values) != 1 or (is_named_lines and isinstance(values[0], dict))
        held = list(map(_of_value, values if is_row else _unwrapped(name, values[0], notes)))

    def rows() -> Iterator[Row]:
        for row in map(_row, _lines(text)) if held is None else held:
            if not row.values.keys() <= found.headings.keys():
                found.headings.update({key: key for key in row.values})
                if len(found.headings) > MAX_COLUMNS:
                    raise GatewayError(f"{name} has over {MAX_COLUMNS} different keys, the limit.")
            yield row

    found = Table(name, rows, notes=notes)
    return found


def _is_lines(text: TextIO) -> bool:
    lines = [line.lstrip() for line in islice(_lines(text), 20)]
    if len(lines) < 2:
        return False
    objects = sum(line.startswith("{") and not _row(line).fault for line in lines)
    return not _row(lines[0]).fault or (objects >= len(lines) / 2 and not lines[0].startswith("["))


def _lines(text: TextIO) -> Iterator[str]:
    text.seek(0)
    return (line.rstrip("\r\n") for line in iter(text.readline, "") if line.strip())


def _row(line: str) -> Row:
    try:
        value = _DECODER.decode(line)
        if line.count("[") + line.count("{") <= MAX_DEPTH or _depth(value) <= MAX_DEPTH:
            return _of_value(value)
    except ValueError as error:
        return Row({"raw_line": line}, f"invalid JSON: {error}")
    except RecursionError:
        pass
    return Row({"raw_line": line}, f"nested over {MAX_DEPTH} deep")


def _of_value(value: Any) -> Row:
    return Row(value if isinstance(value, dict) else {TEXT: value})


def _whole(name: str, text: TextIO) -> list[Any]:
    text.seek(0)
    rest = text.read(MAX_JSON_CHARS + 1)
    if len(rest) > MAX_JSON_CHARS:
        raise TooLargeError(f"{name} has over {MAX_JSON_CHARS:,} characters, the limit for JSON. Use JSON Lines.")
    values, position = [], len(rest) - len(rest.lstrip())
    try:
        while position < len(rest):  # Several objects in a row, as jq prints them.
            value, position = _DECODER.raw_decode(rest, position)
            values.append(value)
            while position < len(rest) and rest[position].isspace():
                position += 1
        if _depth(values) > MAX_DEPTH + 2:
            raise RecursionError
    except ValueError as error:
        raise GatewayError(f"{name} is not valid JSON: {error}. Correct it, or save it as JSON Lines.") from error
    except RecursionError:
        raise GatewayError(f"{name} is nested over {MAX_DEPTH} deep, the limit.") from None
    return values


def _unwrapped(name: str, value: Any, notes: list[str]) -> list[Any]:
    """The rows in a whole document: itself, or the list that it holds."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = {key: each for key, each in value.items() if each and isinstance(each, list)}
    keys = [key for key, each in lists.items() if len(value) == 1 or isinstance(each[0], dict)]
    if len(keys) > 1:
        raise GatewayError(f"{name} holds several lists ({', '.join(keys)}). Save the one that you want by itself.")
    if not keys:
        return [value]
    notes.append(f"The rows are those under {keys[0]!r}.")
    return lists[keys[0]]


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return depth
