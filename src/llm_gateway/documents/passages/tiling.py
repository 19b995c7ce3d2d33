"""From the places where units start to passages. Every splitter ends here, so none can lose or repeat text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from .passage import Passage, Title


class Sizing(NamedTuple):
    whole: int
    """A unit up to this many characters is one passage."""
    piece: int
    """A longer one is cut into pieces of about this size."""
    seams: tuple[re.Pattern[str], ...]
    """Where to cut, best first: at the end of a match."""


class Opening(NamedTuple):
    """The start of a unit, which runs to the start of the next."""

    start: int
    title: Title = ()
    defines: str | None = None
    sizing: Sizing | None = None
    """If it differs from that of its neighbours."""


_BLANK_LINE = re.compile(r"\n[ \t\r]*\n(?![\r\n])")
_LINE = re.compile(r"\n")
_SENTENCE = re.compile(r"""[.!?؟।]["'”’)\]]*+(?:[ \t\r]*+\n| ++(?![a-z]))|[。！？]\n?""")
# Text in lower case has sentences too, but a stop before a small letter is more often an abbreviation's.
_CLAUSE = re.compile(r"[.;:] +|[，；]")
_PUNCTUATION = re.compile(r"[;,}] ?")
_SPACE = re.compile(r"\s")

SENTENCES = Sizing(700, 500, (_SENTENCE, _LINE, _CLAUSE, _SPACE))
"""Small enough to be about one thing, and to fit the embedding model."""
LINES = Sizing(1600, 1000, (_BLANK_LINE, _LINE, _SENTENCE, _PUNCTUATION, _SPACE))
"""About 40 lines of code: most functions, hunks and traces fit, and several fit in one answer."""
VALUES = Sizing(2000, 1000, (re.compile(r"[\]}],[ \r]*\n?"), _LINE, re.compile(r', ?(?=")'), _PUNCTUATION, _SPACE))


def tile(text: str, openings: Iterable[Opening], sizing: Sizing) -> list[Passage]:
    """Of several openings at one place the first counts, and one that is out of order doesn't."""
    passages = []
    unit = None
    for opening in chain(openings, [Opening(len(text))]):
        unit = unit or (Opening(0) if opening.start else opening)
        start, end = unit.start, min(opening.start, len(text))
        if end <= start:
            continue
        own = unit.sizing or sizing
        if end - start <= own.whole:
            passages.append(Passage(start, end, unit.title, unit.defines))
        else:
            for first, last in _pieces(text, start, end, own):
                continues = first > start
                passages.append(Passage(first, last, unit.title, None if continues else unit.defines, continues))
        unit = opening
    return passages


def _pieces(text: str, start: int, end: int, sizing: Sizing) -> Iterator[tuple[int, int]]:
    while (count := round((end - start) / sizing.piece)) > 1:
        cut = _seam(text, start + (end - start) // count, sizing)
        yield start, cut
        start = cut
    yield start, end


def _seam(text: str, ideal: int, sizing: Sizing) -> int:
    reach = sizing.piece // 2
    for seam in sizing.seams:
        if cuts := [match.end() for match in seam.finditer(text, ideal - reach, ideal + reach)]:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal


def line_starts(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Matches of a pattern that begins with a newline, which `re` finds several times faster than `^`.

    A newline is put before the text, so a match's `start()` is the offset of its line in the text itself.
    """
    return pattern.finditer("\n" + text)
