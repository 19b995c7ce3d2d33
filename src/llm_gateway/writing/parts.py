"""Divides a text into parts for the model, which together are exactly the text. Pure."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from ..documents import passages
from ..documents.passages import Kind
from . import verbatim

_WORD = re.compile(r"[^\W_]")


class _Seam(IntEnum):
    """Places to cut, best first."""

    SECTION = 0
    """Before a heading, a definition at the top level, or the next file of a diff."""
    PARAGRAPH = 1
    INSIDE = 2
    """Of a paragraph, function or table."""


@dataclass(frozen=True)
class Part:
    name: str
    """Of its file."""
    line: int
    text: str
    is_copied: bool = False
    """It goes to the output as it is, and the model never sees it."""
    holds: str | None = None
    """Why, if it is more than punctuation: one of the kinds in `verbatim`."""

    @property
    def place(self) -> str:
        return f"{self.name}:{self.line}-{self.line + self.text.rstrip().count(chr(10))}"


def divide(whole: Part, size: int, most: int, *, copies_code: bool = False) -> list[Part]:
    """Parts of up to `size` characters. A paragraph, function or table stays in one, unless it has over `most`."""
    text = whole.text
    kind = passages.kind_of(whole.name, text)
    seams = dict(_seams(passages.split(text, whole.name, kind)))
    copied = verbatim.spans(text, whole.name) if copies_code and kind is Kind.PROSE else {}
    parts, line, places = [], whole.line, sorted(seams)
    for start, end in pairwise(sorted({0, len(text), *copied, *(end for end, _ in copied.values())})):
        holds = copied[start][1] if start in copied else None
        inner = [] if holds else places[bisect_right(places, start) : bisect_left(places, end)]
        for first, last in _pieces([start, *inner, end], seams, min(size, most), most):
            piece = text[first:last]
            parts.append(Part(whole.name, line, piece, bool(holds) or not _WORD.search(piece), holds))
            line += piece.count("\n")
    return parts


def _seams(found: Sequence[passages.Passage]) -> Iterator[tuple[int, _Seam]]:
    for before, after in pairwise(found):
        is_nested = len(after.title) > 1 and after.defines is not None
        is_section = after.title != before.title and not is_nested
        yield after.start, _Seam.INSIDE if after.continues else _Seam.SECTION if is_section else _Seam.PARAGRAPH


def _pieces(
    places: list[int], seams: dict[int, _Seam], size: int, most: int, rank: int = 0
) -> Iterator[tuple[int, int]]:
    """As much as fits between the best seams. What is too long by itself is cut at the next best."""
    start, end = places[0], places[-1]
    if len(places) == 2 or end - start <= (most if rank == _Seam.INSIDE else size):
        yield start, end
        return
    best = [0, *(index for index, place in enumerate(places[1:-1], 1) if seams[place] <= rank), len(places) - 1]
    for first, last in pairwise(best):
        for left, right in _pieces(places[first : last + 1], seams, size, most, rank + 1):
            if left > start and right - start > size:
                yield start, left
                start = left
    yield start, end
