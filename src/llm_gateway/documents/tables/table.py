"""What every kind of input becomes."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from ...errors import GatewayError
from ...files.masking import quoted

Cells = Sequence[object]
T = TypeVar("T")

MAX_COLUMNS = 1000

_SAMPLE_CHARS = 1_000_000


class Number(str):
    """A JSON number as it was spelt: a float would turn 1.10 into 1.1, and round long ones."""

    __slots__ = ()


@dataclass(frozen=True)
class Row:
    values: Mapping[str, object]
    fault: str | None = None
    """Why it could not be read as the others were. It is still written out."""
    text: str | None = None
    """What the row stands for, such as a file's content. It is not written out."""


@dataclass
class Table:
    name: str
    rows: Callable[[], Iterator[Row]]
    """Each call starts again from the first row. Empty rows are left out."""
    headings: dict[str, str] = field(default_factory=dict)
    """Each column's unique key, and its heading as it was written. Reading the rows may add some."""
    notes: list[str] = field(default_factory=list)
    """What was assumed or passed over."""

    def columns(self, wanted: Sequence[str]) -> list[str]:
        """A name with commas in it is several, unless it is a heading."""
        keys: list[str] = []
        for name in wanted:
            is_heading = name in self.headings or any(same(heading, name) for heading in self.headings.values())
            keys += map(self.column, [name] if is_heading else parts(name))
        return list(dict.fromkeys(keys))

    def column(self, wanted: str) -> str:
        exact = [key for key in self.headings if key == wanted]
        matches = exact or [key for key, heading in self.headings.items() if same(heading, wanted)]
        if len(matches) != 1 or sum(heading == self.headings[matches[0]] for heading in self.headings.values()) > 1:
            names = ", ".join(quoted(heading, 40) for heading in list(self.headings.values())[:30])
            raise GatewayError(
                f"{self.name} has {'several columns' if matches else 'no column'} {wanted!r}. It has: {names}."
                + "".join(f" {note}" for note in self.notes)
            )
        return matches[0]


def same(heading: str, wanted: str) -> bool:
    def plain(name: str) -> str:
        return "".join(name.casefold().replace("_", " ").replace("-", " ").split())

    return plain(heading) == plain(wanted)


def parts(name: str) -> list[str]:
    return [part.strip() for part in name.split(",") if part.strip()] or [name]


def extent(cells: Cells) -> int:
    """Up to the last cell that holds something."""
    return next((n for n in range(len(cells), 0, -1) if as_text(cells[n - 1]).strip()), 0)


def head(rows: Iterable[T], most: int, size: Callable[[T], int]) -> Iterator[T]:
    """The first rows, to guess a layout from: fewer if they are huge, but at least two."""
    total = 0
    for index, row in enumerate(islice(rows, most)):
        yield row
        total += size(row)
        if index and total > _SAMPLE_CHARS:
            return


def unused(name: str, taken: Iterable[str]) -> str:
    """`label`, or else `label_2`, and so on. Letter case does not tell names apart in a spreadsheet."""
    names = {each.strip().casefold() for each in taken}
    candidates = (name, *(f"{name}_{number}" for number in range(2, len(names) + 3)))
    return next(each for each in candidates if each.strip().casefold() not in names)


def as_json(value: object) -> str:
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_json(key)}: {as_json(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_json, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def as_text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else as_json(value)
