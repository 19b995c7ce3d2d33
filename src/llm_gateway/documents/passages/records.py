"""JSON as records. It goes by brackets alone: masked, cut or commented JSON would not parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .passage import Passage, Title
from .tiling import VALUES, Opening, line_starts, tile

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_STRINGS = re.compile(_STRING)
_BRACKET = re.compile(rf'(?:[^"{{}}\[\]]++|{_STRING})*+(?:[{{}}\[\]]|\Z)')
_KEY = re.compile(r'"((?:[^"\\\n]|\\.){0,200})"\s*:\s*\Z')
_CLOSERS = re.compile(r"[\s,\]}]*+")
_ONLY_OPENS = re.compile(rf"(?:[\s\[{{]++|{_STRING}\s*+:){{0,100}}+")
_RECORD_LINE = re.compile(r"\n\{")
_OTHER_LINE = re.compile(r"\n[^{\r\n]")
_LONGEST_KEY = 220
_LONGEST_RECORD = 6000
"""Up to here an item of a list stays one unit, though in pieces. A longer one is split by what it holds."""
_DEEPEST = 32
"""What is nested deeper is cut by size."""


@dataclass(slots=True)
class _Container:
    start: int
    end: int
    is_object: bool
    members: list["_Container"] = field(default_factory=list)
    lists_records: bool = False
    """Whether there is a list of objects in it, at any depth."""


def split_json(text: str) -> list[Passage]:
    if text.startswith("{") and _RECORD_LINE.search(text) and not _OTHER_LINE.search(text):
        return tile(text, (Opening(line.start()) for line in line_starts(_RECORD_LINE, text)), VALUES)
    return tile(text, _joined(text, _openings(text, _containers(text), (), 0)), VALUES)


def _joined(text: str, openings: Iterator[Opening]) -> Iterator[Opening]:
    """What only opens a container, such as `{"orders": [`, goes with its first member."""
    unit = Opening(0)
    for opening in openings:
        if _ONLY_OPENS.fullmatch(text, unit.start, opening.start):
            unit = opening._replace(start=unit.start)
        else:
            yield unit
            unit = opening
    yield unit


def _containers(text: str) -> _Container:
    """The whole text, as a list of its outermost values."""
    stack = [_Container(-1, len(text), is_object=False)]
    too_deep = 0
    for match in _BRACKET.finditer(text):
        end = match.end()
        bracket = match[0][-1:]
        if bracket in ("{", "["):
            if len(stack) > _DEEPEST:
                too_deep += 1
                continue
            opened = _Container(end - 1, len(text), bracket == "{")
            stack[-1].members.append(opened)
            stack.append(opened)
        elif too_deep:
            too_deep -= 1
        elif bracket and len(stack) > 1:
            closed = stack.pop()
            closed.end = end
            parent = stack[-1]
            is_item = closed.is_object and not parent.is_object and len(stack) > 1
            parent.lists_records |= is_item or closed.lists_records
            if is_item and end - closed.start <= _LONGEST_RECORD:
                closed.members.clear()
    return stack[0]


def _openings(text: str, container: _Container, path: Title, depth: int) -> Iterator[Opening]:
    scanned, index = container.start + 1, 0
    after_unit = None
    # Several objects side by side under their keys are records, whatever lists they hold.
    has_records = container.is_object and sum(member.is_object for member in container.members) > 2
    for member in container.members:
        before, scanned = scanned, member.end
        key = None
        if container.is_object or not depth:
            key = _KEY.search(text, max(before, member.start - _LONGEST_KEY), member.start)
        else:
            index += _STRINGS.sub("", text[before : member.start]).count(",")
        is_long = member.end - member.start > VALUES.whole
        if not (member.is_object or member.lists_records or is_long):
            continue
        start = key.start() if key else member.start
        if after_unit is not None:
            yield from _plain_values(text, after_unit, start, path)
        # An outermost value has no index: the text may start in the middle of its file.
        title = (*path, key[1]) if key else (*path, f"[{index}]") if depth else path
        yield Opening(_with_indent(text, start), title)
        is_document = not depth and len(container.members) == 1
        if (
            is_long
            or is_document
            or (member.lists_records and (depth or key) and not (has_records and member.is_object))
        ):
            yield from _openings(text, member, title, depth + 1)
        after_unit = member.end
    if after_unit is not None:
        yield from _plain_values(text, after_unit, container.end, path)


def _plain_values(text: str, start: int, end: int, path: Title) -> Iterator[Opening]:
    """Commas and closing brackets stay with the record before them."""
    closers = _CLOSERS.match(text, start, end)
    if closers and closers.end() < end:
        yield Opening(_with_indent(text, closers.end()), path)


def _with_indent(text: str, start: int) -> int:
    while start and text[start - 1] in " \t":
        start -= 1
    return start
