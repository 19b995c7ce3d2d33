"""Edits of JSON text that leave every other character alone. Removing what was added gives back the same text."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

Route = Sequence[str | int]
"""The keys and indexes that lead to a value."""

_SPACE = re.compile(r"[ \t\r\n]*")
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class _Member:
    key: str | int
    lead: int
    """Where the white space before it begins."""
    start: int
    value: int
    end: int


def source(text: str, route: Route) -> str:
    """The value, as it is spelt."""
    member = _find(text, route)
    return text[member.value : member.end]


def put(text: str, route: Route, value: str) -> str:
    member = _find(text, route)
    return text[: member.value] + value + text[member.end :]


def append(text: str, route: Route, value: str, key: str | None = None) -> str:
    """Adds to the object or array at `route`, laid out like its neighbours."""
    opening = _find(text, route).value
    new = value if key is None else f"{json.dumps(key)}: {value}"
    if members := _members(text, opening):
        last = members[-1]
        return f"{text[: last.end]},{text[last.lead : last.start]}{new}{text[last.end :]}"
    inside, outside = _line_break(text, len(route) + 1), _line_break(text, len(route))
    return f"{text[: opening + 1]}{inside}{new}{outside}{text[opening + 1 :]}"


def remove(text: str, route: Route) -> str:
    members, member = _members(text, _find(text, route[:-1]).value), _find(text, route)
    if index := members.index(member):
        return text[: members[index - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    return text[: member.lead] + text[member.end :].removeprefix(_line_break(text, len(route) - 1))


def _line_break(text: str, depth: int) -> str:
    """As the text breaks its first line. A text on one line stays on one line."""
    opening = _find(text, ()).value
    first = _members(text, opening)[:1]
    lead = text[first[0].lead : first[0].start] if first else "\n  "
    newline, indent = lead.rpartition("\n")[1:]
    return ("\r" * ("\r" in lead) + newline + indent * depth) if newline else ""


def _find(text: str, route: Route) -> _Member:
    start = _skip(text, int(text.startswith("\ufeff")))
    member = _Member("", 0, start, start, len(text))
    for key in route:  # Of two equal keys, the later one counts.
        member = {each.key: each for each in _members(text, member.value)}[key]
    return member


def _members(text: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    mark = opening
    while text[mark] not in "]}" and text[start := _skip(text, mark + 1)] not in "]}":
        key, value = len(members), start
        if text[opening] == "{":
            key, key_end = _decode(text, start)
            value = _skip(text, _skip(text, key_end) + 1)
        members.append(_Member(key, mark + 1, start, value, _decode(text, value)[1]))
        mark = _skip(text, members[-1].end)
    return members


def _skip(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position
