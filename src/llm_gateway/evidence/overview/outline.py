"""One file's overview, and how much of it fits.

A line that starts in the first column is ours. Whatever comes from a file stands on an indented line, after words of
ours, and has no line break left in it. So it cannot pass for a heading or a note.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...sizes import counted
from .. import clean
from ..clean import shortened

MOST_ITEMS = 5000
"""More than the largest result has room for."""

_LINE, _SHORT_LINE = 400, 120
_VALUE = 70


@dataclass(frozen=True, eq=False)
class Item:
    text: str
    rank: float
    """The lowest get the room first."""
    noun: str = ""
    """What it counts as in the note on what is not shown."""
    group: str = ""
    """The heading that it stands under."""
    parent: "Item | None" = None
    """Without which it makes no sense."""


@dataclass
class Outline:
    summary: str
    items: list[Item] = field(default_factory=list)
    """In the order in which they are shown."""
    totals: Counter[str] = field(default_factory=Counter)
    """How many there are of each noun, where not all of them have an item."""
    is_sample: bool = False

    def text(self, name: str, room: int) -> str:
        """Empty if not even the heading fits."""
        heading = f"# {shortened(name, max(40, room // 4))}: {self.summary}"
        width = max(_SHORT_LINE, min(_LINE, room // 4))
        lines = {item: "  " * (1 + bool(item.parent)) + _fitted(item.text, width) for item in self.items}
        if len(whole := self._joined(heading, lines)) <= room:
            return whole
        left = room - len(self._joined(heading, {}))
        if left < 0:
            return ""
        shown: set[Item | None] = {None}
        groups = {""}
        for item in sorted(self.items, key=lambda item: item.rank):
            cost = len(lines[item]) + 1 + (0 if item.group in groups else len(item.group) + 1)
            if item.parent not in shown:
                continue
            if cost > left:  # Going on with shorter ones would leave gaps in a list that reads as the top of its kind.
                if len(shown) > 1:
                    break
                continue
            left -= cost
            shown.add(item)
            groups.add(item.group)
        return self._joined(heading, {item: line for item, line in lines.items() if item in shown})

    def _joined(self, heading: str, shown: dict[Item, str]) -> str:
        lines, group = [heading], ""
        for item, line in shown.items():
            lines += [item.group, line] if item.group != group else [line]
            group = item.group
        missing = (_nouns(self.items) | self.totals) - _nouns(shown)
        if missing:
            lines.append(f"[Not shown: {', '.join(counted(count, noun) for noun, count in missing.items())}]")
        return "\n".join(lines)


def as_value(text: str) -> str:
    """In quotes, so that no part of it reads as a count."""
    return json.dumps(shortened(text, _VALUE), ensure_ascii=False)


def _fitted(text: str, width: int) -> str:
    """A list of counts is cut between two of them: half a number would be a wrong one."""
    end = text.rfind("×, ", 0, width) if len(text) > width else -1
    return shortened(text, width) if end < 0 else f"{clean.one_line(text[:end])}×, {clean.ELLIPSIS}"


def _nouns(items: Iterable[Item]) -> Counter[str]:
    return Counter(item.noun for item in items if item.noun)
