"""Tells which cells of a table are secret: by their column's heading, or by the name in the cell beside them.

Any of the top rows may hold the headings. Which one is the header is a guess, and a wrong guess must show no secret.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from . import names
from .names import Secrecy
from .values import is_secret

TOP_ROWS = 30

Hide = Callable[[str], str]
"""Is given a secret, and returns what is to stand in its place."""

# A longer heading is a question or a sentence, and only speaks of passwords.
_HEADING = re.compile(r"[\w.#/()*\[\]-]{1,80}(?:\s+[\w.#/()*\[\]-]{1,80}){0,3}:?")
_NO_SECRET = re.compile(r"(?i)[-:=*…\s]*|true|false|yes|no|none|null|n/a")
_VALUE_HEADING = re.compile(r"(?i)(?:\w+[ _.-]?)?value")
_NAME_HEADING = re.compile(r"(?i)(?:\w+[ _.-]?)?(?:name|key|variable|setting|parameter|property|option|field)")


@dataclass(frozen=True)
class Layout:
    columns: Mapping[int, tuple[int, Secrecy]]
    """For each secret column, the index of the row with its heading, and what that says."""
    pairs: Sequence[tuple[int, int]]
    """Columns of names, each with the column of their values."""
    is_headed: bool = True
    """A heading says that those are values. If not, the table just has two columns."""
    first: int = 0
    """The index of the row with that heading, or else of the first with two cells."""

    def __bool__(self) -> bool:
        return bool(self.columns or self.pairs)

    def hidden(self, index: int, cells: Sequence[str], shift: int = 0) -> set[int]:
        """Unquoted separators may have moved the row's cells by up to `shift`, and nothing tells where they are."""
        found = {
            at
            for column, (top, secrecy) in self.columns.items()
            for at in range(column, min(column + shift + 1, len(cells)))
            if index > top and is_hidden(cells[at], secrecy)
        }
        for name, value in self.pairs:
            if name < len(cells) and value < len(cells) and self._pair(index, cells, name, value):
                found.update(range(value, min(value + shift + 1, len(cells))))
        return found

    def applied(self, index: int, cells: Sequence[str], hide: Hide) -> list[str]:
        hidden = self.hidden(index, cells)
        return [hide(cell) if at in hidden else cell for at, cell in enumerate(cells)]

    def _pair(self, index: int, cells: Sequence[str], name: int, value: int) -> bool:
        secrecy, text = secrecy_of(cells[name]), cells[value].strip()
        if not (secrecy and is_hidden(text, secrecy)):
            return False
        if self.is_headed:
            return True
        # The two could also be a topic and a message, or the headings `password` and `user`.
        is_like_it = text.replace("_", "").isalpha() and text.isupper() == cells[name].isupper()
        is_heading = index == self.first and is_like_it and not cells[name].endswith(":")
        is_named = secrecy is Secrecy.PERHAPS or names.is_outright(cells[name])
        return is_named and " " not in text and not is_heading


def layout_of(rows: Iterable[Sequence[str]]) -> Layout:
    top = [[cell.strip() for cell in cells] for cells in islice(rows, TOP_ROWS)]
    filled = [[at for at, cell in enumerate(cells) if cell] for cells in top]
    counts = Counter(filter(None, map(len, filled)))
    usual = max(counts, key=lambda count: (counts[count], count), default=0)
    columns: dict[int, tuple[int, Secrecy]] = {}
    pairs: list[tuple[int, int]] = []
    first = 0
    widest = min(1, usual - 1)  # One cell above a wider table is a title.
    for index, cells in enumerate(top):
        opens = widest < min(len(filled[index]), usual) or _follows_a_gap(filled, index, usual)
        widest = max(widest, len(filled[index]))
        for at in filled[index]:
            if (secrecy := secrecy_of(cells[at])) and not (pairs and not opens) and _heads(top, index, at, opens=opens):
                columns.setdefault(at, (index, secrecy))
        if opens and not pairs and (pairs := _pairs(cells)):
            first = index
    if pairs or usual != 2:
        return Layout(columns, pairs, first=first)
    first = next(index for index, each in enumerate(filled) if len(each) == 2)
    return Layout(columns, [(filled[first][0], filled[first][1])], is_headed=False, first=first)


def layout_under(headings: Sequence[str]) -> Layout:
    """Of a table inside a document, whose first row is known to be its header. Later rows often describe passwords."""
    cells = [cell.strip() for cell in headings]
    columns = {at: (0, secrecy) for at, cell in enumerate(cells) if (secrecy := secrecy_of(cell))}
    return Layout(columns, _pairs(cells))


@lru_cache(4096)
def _secrecy_of(heading: str) -> Secrecy | None:
    if not _HEADING.fullmatch(heading):
        return None
    return Secrecy.SECRET if heading.lower() == "pwd" else names.kind_of(heading, is_constant=False)


def secrecy_of(heading: str) -> Secrecy | None:
    """None if the heading, or the name, is no secret's."""
    return _secrecy_of(heading.strip()) if len(heading) < 400 and names.has_cue(heading) else None


def is_hidden(cell: str, secrecy: Secrecy) -> bool:
    if secrecy is Secrecy.PERHAPS:
        return is_secret(cell.strip().rpartition(" ")[2], secrecy)
    return not _NO_SECRET.fullmatch(cell.strip())


def in_record(value: object, hide: Hide, secrecy: Secrecy | None = None) -> object:
    """A copy of a value of JSON, in which each key is the heading of all that is under it."""
    if isinstance(value, str):
        return hide(value) if secrecy and is_hidden(value, secrecy) else value
    if isinstance(value, list):
        return [in_record(each, hide, secrecy) for each in value]
    if not isinstance(value, Mapping):
        return value
    above, named = _of_keys(tuple(value))
    for name, key in named:
        if isinstance(value[name], str) and (found := secrecy_of(value[name])):
            above = {**above, key: found}
    if secrecy is Secrecy.SECRET:
        above = {}
    return {key: in_record(each, hide, above.get(key, secrecy)) for key, each in value.items()}


@lru_cache(256)
def _of_keys(keys: tuple[str, ...]) -> tuple[Mapping[str, Secrecy], list[tuple[str, str]]]:
    secret = {key: secrecy for key in keys if (secrecy := secrecy_of(key) or _of_group(key))}
    return secret, [(keys[name], keys[value]) for name, value in _pairs(keys)]


def _of_group(key: str) -> Secrecy | None:
    return names.kind_of_group(key) if key.endswith("s") and _HEADING.fullmatch(key) else None


def _pairs(headings: Sequence[str]) -> list[tuple[int, int]]:
    values = [at for at, heading in enumerate(headings) if len(heading) < 40 and _VALUE_HEADING.fullmatch(heading)]
    if not values:
        return []
    named = [at for at, heading in enumerate(headings) if len(heading) < 40 and _NAME_HEADING.fullmatch(heading)]
    return [(name, value) for value in values[:4] for name in named[:4] or range(max(0, value - 1), value)]


def _follows_a_gap(filled: Sequence[Sequence[int]], index: int, usual: int) -> bool:
    """Not as every row does in a double-spaced file."""
    is_inside = 0 < index < len(filled) - 1
    return is_inside and not filled[index - 1] and bool(filled[index + 1]) and len(filled[index]) >= min(2, usual)


def _heads(top: Sequence[Sequence[str]], index: int, at: int, *, opens: bool) -> bool:
    """Whether a cell that names a secret may be a heading, and not a value such as `password reset`."""
    cells = top[index]
    if opens:
        return names.is_outright(cells[at]) or not any(cell[:1].isdigit() for cell in cells)
    recurs = sum(row[at : at + 1] == cells[at : at + 1] for row in top) > 2
    return names.is_outright(cells[at]) and not recurs and not any(map(str.isdigit, "".join(cells)))
