"""One pass over the corpus, which finds the lines worth a closer look. Its memory does not grow with the input."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ..progress import Progress
from . import clean, failure
from .corpus import Corpus, File, Line, Page
from .failure import Beside, Sign
from .intent import Intent, Term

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
_SAME_DIGITS = str.maketrans("23456789", "11111111")


@dataclass(frozen=True)
class Hit:
    line: Line
    term_score: float
    sign: Sign | None
    focus: int | None
    """Where in the line's text the match is."""
    kind: object
    """Hits of one kind matched in the same way, so each adds less than the one before."""
    family: str
    beside: Beside


@dataclass
class _Bucket:
    """A sample of lines that match alike: the first and the last, and not too many of one shape."""

    first: list[int] = field(default_factory=list)
    last: deque[int] = field(default_factory=lambda: deque(maxlen=_LAST))
    latest_of_shape: dict[str, int] = field(default_factory=dict)
    shapes: Counter[str] = field(default_factory=Counter)

    def add(self, position: int, shape: str, alike: int) -> None:
        if self.shapes[shape] >= alike:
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
    family: str = ""
    beside: Beside = Beside.NO_TEST


class Search:
    def __init__(self, corpus: Corpus, intent: Intent) -> None:
        self._corpus, self._intent = corpus, intent
        self._buckets: dict[_Key, _Bucket] = {}
        self._frequency = [0] * len(intent.terms)
        self._symptom_of = lru_cache(50_000)(failure.symptom_of)
        self._in_name = lru_cache(1)(lambda file: self._mask(clean.folded(file.name)))
        self._scripts: defaultdict[File, failure.Scripts] = defaultdict(failure.Scripts)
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
        keys = sorted(self._buckets, key=lambda key: -self._promise(key))
        by_terms, by_signs = [key for key in keys if key.terms], [key for key in keys if not key.terms]
        chosen: list[tuple[int, _Key]] = []
        for key in by_terms[:_MAX_HITS]:  # Once the best have filled the list, each of the rest gets one line.
            chosen += [
                (position, key) for position in self._buckets[key].sample(1 if len(chosen) > _MAX_HITS else None)
            ]
        for key in by_signs[:_MAX_HITS]:
            share = max(2, _MAX_HITS // len(by_signs))
            chosen += [(position, key) for position in self._buckets[key].sample(share)]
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
        if self._intent.about_failure:
            symptoms = self._symptoms(page.file, text if is_bare else clean.bare(text), lower_lines)
        for index in sorted({*symptoms, *masks}):
            line = lines[index]
            sign, family, beside = symptoms.get(index, (None, "", Beside.NO_TEST))
            if mask := masks.get(index, 0):
                key = _Key(mask, self._in_name(page.file), bool(DEFINITION.match(line)), sign, "", beside)
            else:
                key = _Key(0, 0, False, sign, family, beside)
            self._keep(key, page.start + index, line)

    def _symptoms(self, file: File, text: str, lower_lines: list[str]) -> dict[int, tuple[Sign, str, Beside]]:
        lines = text.split("\n")
        suspects = failure.suspects(text, lower_lines) - self._scripts[file].lines_in(text, lines)
        found = {index: symptom for index in suspects if (symptom := self._symptom_of(_normal(lines[index])))}
        if not found:
            return {}
        verdicts = failure.Verdicts(lines, lower_lines, {i for i, each in found.items() if each.sign is Sign.TEST})
        return {index: (each.sign, each.family, verdicts.beside(index)) for index, each in found.items()}

    def _keep(self, key: _Key, position: int, line: str) -> None:
        self.matches += 1
        if key not in self._buckets and len(self._buckets) >= _MAX_BUCKETS:
            key = key._replace(family="")
            if key.terms and all(self._frequency[bit] > _COMMON for bit in _bits(key.terms)):
                return
        if key not in self._buckets:
            self._buckets[key] = _Bucket()
        self._buckets[key].add(position, clean.shape(line), _ALIKE if key.terms else 3)

    def _promise(self, key: _Key) -> float:
        return self._term_score(key) + (key.sign or 0) / (2 if key.beside is Beside.PASSED_TESTS else 1)

    def _term_score(self, key: _Key, nearby: int = 0) -> float:
        def weigh(mask: int) -> float:
            return sum(self._weights[bit] for bit in _bits(mask))

        if not key.terms:
            return 0
        score = weigh(key.terms) + 0.4 * weigh((nearby | key.in_name) & ~key.terms)
        # A word that hardly any other line has is almost surely what the question is about.
        is_rare = any(self._frequency[bit] <= _RARE for bit in _bits(key.terms))
        return score * (1.3 if key.is_definition else 1) + (_TERM_SCALE / 2 if is_rare else 0)

    def _hit(self, line: Line, key: _Key) -> Hit:
        nearby, focus = 0, None
        if key.terms:
            around = (*self._corpus.before(line, 2), *self._corpus.after(line, 3))
            nearby = self._mask(clean.folded("\n".join(each.text for each in around)))
            rarest = min(_bits(key.terms), key=self._frequency.__getitem__)
            focus = self._intent.terms[rarest].find(clean.folded(line.text))
        elif symptom := self._symptom_of(_normal(line.text)):
            focus = symptom.start
        return Hit(line, self._term_score(key, nearby), key.sign, focus, (key.terms, key.sign), key.family, key.beside)

    def _mask(self, lower: str) -> int:
        return sum(1 << bit for bit, term in enumerate(self._intent.terms) if term.find(lower) is not None)


def _normal(line: str) -> str:
    """Only zero or not matters to a sign, so lines that differ in other digits are examined once."""
    return line.translate(_SAME_DIGITS).rstrip()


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
