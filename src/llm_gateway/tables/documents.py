"""JSON Lines, a JSON array, or plain lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

from ..errors import GatewayError, TooLargeError
from .grid import MAX_COLUMNS
from .table import Number, Row, Table

MAX_JSON_CHARS = 100_000_000
MAX_DEPTH = 100
TEXT = "text"

_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=Number, strict=False)


def plain_lines(name: str, text: TextIO) -> Table:
    return Table(name, lambda: (Row({TEXT: line}) for line in _lines(text)), {TEXT: TEXT})


def json_table(name: str, text: TextIO) -> Table:
    """By its content, since .json files often hold JSON Lines, and the reverse."""
    first = [_row(line) for line in islice(_lines(text), 20)]
    objects = sum(not row.fault and row.values.keys() != {TEXT} for row in first)
    opening = next(_lines(text), "").strip()
    is_lines = len(first) > 1 and (not first[0].fault or (objects > len(first) / 2 and not opening.startswith("[")))
    notes: list[str] = []
    held = None if is_lines else [_of_value(item) for item in _whole(name, text, notes)]

    def rows() -> Iterator[Row]:
        for row in map(_row, _lines(text)) if held is None else held:
            if not row.values.keys() <= found.headings.keys():
                found.headings.update({key: key for key in row.values})
                if len(found.headings) > MAX_COLUMNS:
                    raise GatewayError(f"{name} has over {MAX_COLUMNS} different keys, the limit.")
            yield row

    found = Table(name, rows, notes=notes)
    return found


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


def _whole(name: str, text: TextIO, notes: list[str]) -> Iterable[Any]:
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
    if len(values) != 1:
        return values
    if isinstance(values[0], list):
        return values[0]
    members = values[0].items() if isinstance(values[0], dict) else ()
    lists = {key: each for key, each in members if each and isinstance(each, list) and isinstance(each[0], dict)}
    if len(lists) > 1:
        raise GatewayError(f"{name} holds several lists ({', '.join(lists)}). Save the one that you want by itself.")
    if lists and not name.lower().endswith("l"):  # In a .jsonl file, the one object is the one row.
        notes.append(f"The rows are those under {next(iter(lists))!r}.")
        return next(iter(lists.values()))
    return values


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return depth
