"""One pass over the corpus, which finds the lines with a question's words. Its memory does not grow with the input."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ..progress import Progress
from . import clean
from .corpus import Corpus, Line, Page
from .failures.rules import Sign
from .failures.signs import Examiner
from .intent import Intent, Term
from .weights import SIGNS

DEFINITION = re.compile(
    r"\s*(?:(?:export|pub(?:\(\w+\))?|public|private|protected|static|async|default|abstract|final) )*"
    r"(?:(?:def|class|fn|func|function|struct|enum|trait|interface|impl|type|const|module|#define|#{1,6}) "
    r"|[A-Z_]{3,} ?[:=])"
)

_MAX_HITS = 1500
_MAX_BUCKETS = 20_000
_FIRST, _LAST = 250, 150
_ALIKE = 40
_TERM_SCALE = 10
_RARE, _COMMON = 3, 100


@dataclass(frozen=True)
class Hit:
    line: Line
    score: float
    focus: int | None
    """Where in the line's text the match is."""
    kind: object
    """Hits of one kind matched in the same way, so each adds less than the one before."""


@dataclass
class _Bucket:
    """A sample of lines that match alike: the first and the last, and not too many of one shape."""

    first: list[int] = field(default_factory=list)
    last: deque[int] = field(default_factory=lambda: deque(maxlen=_LAST))
    latest_of_shape: dict[str, int] = field(default_factory=dict)
    shapes: Counter[str] = field(default_factory=Counter)

    def add(self, position: int, shape: str) -> None:
        if self.shapes[shape] >= _ALIKE:
            self.latest_of_shape[shape] = position
            return
        if len(self.shapes) < 4 * _FIRST or shape in self.shapes:
            self.shapes[shape] += 1
        (self.first if len(self.first) < _FIRST else self.last).append(position)

    def sample(self, most: int | None) -> list[int]:
        positions = sorted((*self.first, *self.last, *self.latest_of_shape.values()))
        if most is None or len(positions) <= most:
            return positions
        return positions[: most - most // 2] + positions[len(positions) - most // 2 :]


class _Key(NamedTuple):
    terms: int
    """A bit for each term in the line."""
    in_name: int
    is_definition: bool
    sign: Sign | None


class Search:
    def __init__(self, corpus: Corpus, intent: Intent) -> None:
        self._corpus, self._intent = corpus, intent
        self._buckets: dict[_Key, _Bucket] = {}
        self._frequency = [0] * len(intent.terms)
        self._examiner = Examiner()
        self._in_name = lru_cache(1)(lambda file: self._mask(clean.folded(file.name)))
        self._weights: list[float] = []
        self.matches = 0

    def run(self, progress: Progress) -> list[Hit]:
        for done, page in enumerate(self._corpus.pages):
            progress.count("scanning", done, len(self._corpus.pages))
            self._scan(page)
        scale = math.log(self._corpus.positions + 1)
        self._weights = [
            _TERM_SCALE * term.weight * (math.log((self._corpus.positions + 1) / (lines + 0.5)) / scale) ** 1.5
            for term, lines in zip(self._intent.terms, self._frequency, strict=True)
        ]
        keys = sorted(self._buckets, key=lambda key: -self._score(key))
        chosen: list[tuple[int, _Key]] = []
        for key in keys[:_MAX_HITS]:  # Once the best have filled the list, each of the rest gets one line.
            chosen += [
                (position, key) for position in self._buckets[key].sample(1 if len(chosen) > _MAX_HITS else None)
            ]
        return [self._hit(self._corpus.line(position), key) for position, key in sorted(chosen, key=lambda c: c[0])]

    def _scan(self, page: Page) -> None:
        text = page.text
        if is_bare := not self._intent.about_time:
            text = clean.bare(text)
        lower = clean.folded(text)
        lines, lower_lines = text.split("\n"), lower.split("\n")
        masks: defaultdict[int, int] = defaultdict(int)
        for bit, term in enumerate(self._intent.terms):
            found = _lines_with(term, lines, lower, lower_lines)
            self._frequency[bit] += len(found)
            for index in found:
                masks[index] |= 1 << bit
        symptoms = {}
        if masks and self._intent.about_failure:
            symptoms = self._examiner.symptoms(text if is_bare else clean.bare(text))
        for index, mask in sorted(masks.items()):
            sign = symptoms[index].sign if index in symptoms else None
            key = _Key(mask, self._in_name(page.file), bool(DEFINITION.match(lines[index])), sign)
            self._keep(key, page.start + index, lines[index])

    def _keep(self, key: _Key, position: int, line: str) -> None:
        self.matches += 1
        if key not in self._buckets:
            if len(self._buckets) >= _MAX_BUCKETS and all(self._frequency[bit] > _COMMON for bit in _bits(key.terms)):
                return
            self._buckets[key] = _Bucket()
        self._buckets[key].add(position, clean.shape(line))

    def _score(self, key: _Key, nearby: int = 0) -> float:
        def weigh(mask: int) -> float:
            return sum(self._weights[bit] for bit in _bits(mask))

        score = weigh(key.terms) + 0.4 * weigh((nearby | key.in_name) & ~key.terms)
        # A word that hardly any other line has is almost surely what the question is about.
        is_rare = any(self._frequency[bit] <= _RARE for bit in _bits(key.terms))
        return score * (1.3 if key.is_definition else 1) + (_TERM_SCALE / 2 if is_rare else 0) + SIGNS.get(key.sign, 0)

    def _hit(self, line: Line, key: _Key) -> Hit:
        around = (*self._corpus.before(line, 2), *self._corpus.after(line, 3))
        nearby = self._mask(clean.folded("\n".join(each.text for each in around)))
        rarest = min(_bits(key.terms), key=self._frequency.__getitem__)
        focus = self._intent.terms[rarest].find(clean.folded(line.text))
        return Hit(line, self._score(key, nearby), focus, (key.terms, key.sign))

    def _mask(self, lower: str) -> int:
        return sum(1 << bit for bit, term in enumerate(self._intent.terms) if term.find(lower) is not None)


def _lines_with(term: Term, lines: list[str], lower: str, lower_lines: list[str]) -> list[int]:
    if term.text not in lower:
        return []
    word, bounded, hump = term.text, term.bounded, term.hump
    found = [index for index, line in enumerate(lower_lines) if word in line]
    if bounded is None:
        return found
    return [index for index in found if bounded.search(lower_lines[index]) or (hump and hump.search(lines[index]))]


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
