"""A document as paragraphs under their headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .markup import fences, find_headings
from .passage import Heading, Passage, Title
from .tiling import LINES, SENTENCES, Opening, line_starts, tile

# Nobody wraps text this wide, so a longer line is a paragraph, unless it is a table's row.
_PARAGRAPH_END = re.compile(r"\n(?:(?:[ \t\r]*+\n)++|(?<=[^\n]{160}[^|\n]\n)(?!\|))")
_TABLE = re.compile(r"\n[ \t]*+(?:\|.*+(?:\n[ \t]*+[|+].*+)++|\+[-=].*+(?:\n[ \t]*+[|+].*+)++)")
_FULL_STOPS = tuple(".!?。！？")
_SHORT = 100
"""Less than this, such as a heading or a line that introduces a list, means little without what follows."""


def split_prose(text: str, extension: str) -> list[Passage]:
    return tile(text, _openings(text, extension), SENTENCES)


def _openings(text: str, extension: str) -> Iterator[Opening]:
    fenced = fences(text, extension)
    titles = dict(_titles(find_headings(text, extension, fenced)))
    tables = [(table.start(), min(table.end(), len(text))) for table in line_starts(_TABLE, text)]
    verbatim = dict(tables + fenced)
    unit = Opening(0, titles.get(0, ()))
    previous = 0
    blocks = list(pairwise([*_blocks(text, titles, verbatim), len(text)]))
    explained = {
        start: end
        for (start, middle), (_, end) in pairwise(blocks)
        if middle not in titles and _is_label(text, start, middle) and not _is_label(text, middle, end)
    }
    for start, end in blocks:
        sizing = LINES if start in verbatim else None
        title = titles.get(start, unit.title)
        is_short = start - unit.start < _SHORT
        if start in titles:
            # A heading with nothing under it but a lower one goes with that.
            joins = is_short and previous in titles and title[:-1] == unit.title
        else:
            is_led = previous in explained
            joins = is_led or is_short or explained.get(start, end) - unit.start <= SENTENCES.piece
        if start and not joins:
            yield unit
        unit, previous = Opening(unit.start if joins else start, title, sizing=sizing), start
    yield unit


def _is_label(text: str, start: int, end: int) -> bool:
    """Such as an option or a term in a reference, which belongs with the explanation below it."""
    words = text[start:end].strip()
    return len(words) < _SHORT and not words.endswith(_FULL_STOPS)


def _blocks(text: str, titles: dict[int, Title], verbatim: dict[int, int]) -> Iterator[int]:
    """The start of each paragraph, heading, table and fence."""
    starts = {match.end() for match in _PARAGRAPH_END.finditer(text)}
    starts.update(titles, verbatim, (end for end in verbatim.values() if text[end : end + 1].strip()))
    resume = 0
    for start in sorted(starts):
        if resume <= start < len(text):
            yield start
            resume = verbatim.get(start, start)


def _titles(headings: list[Heading]) -> Iterator[tuple[int, Title]]:
    enclosing: list[Heading] = []
    for heading in headings:
        enclosing = [*(outer for outer in enclosing if outer.level < heading.level), heading]
        yield heading.start, tuple(outer.text for outer in enclosing)
