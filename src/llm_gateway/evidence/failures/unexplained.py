"""The lines that nothing shown accounts for. No list of signs knows every tool, so the cause may be among them."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from ..corpus import Corpus, Line
from ..weights import SIGNS, Weight
from . import blocks, wording
from .causes import Setting
from .explanation import Explanation, Suspect
from .rules import Sign
from .signs import sign_of

_MOST_LINES = 700
_MOST_CENTRES = 30
_MOST_ERRORS = 8
_REACH = 400
_NEXT_TO, _NEXT_TO_A_VALUE = 2, 5
_MOST_ALIKE, _MOST_TELLING_ALIKE = 3, 8
_WORD = re.compile(r"[^\W\d]{3,}")
_LETTERS = re.compile(r"[^\W\d]+")
_NUMBER = re.compile(r"\d+")
_NEW_STEP = r"##\[(?:group\]Run |section\])"
_STEP_EDGE = {-1: re.compile(_NEW_STEP), 1: re.compile(rf"{_NEW_STEP}|##\[error\].*exit code")}


class Unexplained:
    """Yields them best first, and only those that add to what is shown."""

    def __init__(self, corpus: Corpus, explanation: Explanation, shown: Collection[Line], *, is_known: bool) -> None:
        """`is_known` where a tool has said what is wrong. It then takes more for a line to be worth its room."""
        self._corpus, self._explanation, self._shown, self._is_known = corpus, explanation, shown, is_known
        self._reports = [each.failure.body for each in explanation.anchors.values() if each.failure.body]
        self._seen = {token for line in shown for token in _tokens(line, with_numbers=True)}

    def __iter__(self) -> Iterator[Line]:
        for source in (self._other_errors, self._surroundings):
            for line in source():
                self._seen |= _tokens(line, with_numbers=True)
                yield line

    def _other_errors(self) -> Iterator[Line]:
        """What was taken for the report of one test may be that of a whole file, with many different errors."""
        errors = (each for each in self._explanation.suspects if each.cause.sign in (Sign.FATAL, Sign.ERROR))
        hidden = (each for each in errors if each.cause.setting is Setting.INSIDE and self._is_in_failed_step(each))
        new = (each for each in hidden if not self._seen.issuperset(_WORD.findall(each.cause.kind)))
        for suspect in islice(new, _MOST_ERRORS):
            yield (line := self._corpus.line(suspect.failure.position))
            yield from blocks.own_place(self._corpus, line, blocks.of_failure(self._corpus, line))

    def _surroundings(self) -> Iterator[Line]:
        distances = dict(islice(self._outwards(), _MOST_LINES))
        lines = (line for line in map(self._corpus.line, sorted(distances)) if any(map(str.isalnum, line.text)))
        openings = {line: _opening(line) for line in lines}
        counts = Counter(openings.values())
        worths = {line: self._worth(line) for line in openings if line not in self._shown}

        def score(line: Line) -> float:
            closeness = math.exp(-distances[line.position] / Weight.AROUND_LINES)
            nearness = Weight.FAR_AWAY + (1 - Weight.FAR_AWAY) * closeness
            return float(worths[line] * nearness / counts[openings[line]] ** Weight.COMMON_OPENING)

        least = Weight.WORTH_DOUBTING if self._is_known else Weight.WORTH_GUESSING
        taken: Counter[str] = Counter()
        for line in sorted((line for line in worths if score(line) >= least), key=score, reverse=True):
            reach = _NEXT_TO if openings[line] else _NEXT_TO_A_VALUE
            is_close = distances[line.position] <= reach and not self._is_known
            most = _MOST_TELLING_ALIKE if worths[line] > 1 or is_close else _MOST_ALIKE
            if taken[openings[line]] < most and not _tokens(line, with_numbers=is_close) <= self._seen:
                taken[openings[line]] += 1
                yield line

    def _outwards(self) -> Iterator[tuple[int, int]]:
        """Positions in the failed step, each with its distance from the nearest failure. Nearest first."""
        accounted_for, visited = self._explanation.accounted_for(), set()
        fronts = [(centre, step) for centre in self._centres() for step in (-1, 1)]
        for distance in range(_REACH):
            going_on = []
            for position, step in fronts:
                if not 0 <= position < self._corpus.positions or (distance and position in visited):
                    continue
                visited.add(position)
                if position not in accounted_for:
                    if _STEP_EDGE[step].match(self._corpus.line(position).text):
                        continue
                    yield position, distance
                going_on.append((position + step, step))
            fronts = going_on

    def _centres(self) -> list[int]:
        """Unless a tool has named the test or the place, lines that say the same may each be a failure of its own."""
        suspects = [each for each in self._explanation.anchors.values() if self._is_in_failed_step(each)]
        telling = [each for each in suspects if SIGNS[each.cause.sign] >= Weight.TELLING]
        if self._is_known:
            telling = [each for each in telling if each.cause.setting is not Setting.AMONG_PASSED_TESTS]
        failures = [each.failure for each in telling]
        for each in telling:
            failures += [] if each.is_definite else each.cause.failures[:_MOST_TELLING_ALIKE]
        if not self._is_known:  # A warning or a mere mention may be what failed the run.
            failures += [each.failure for each in suspects if self._corpus.line(each.failure.position) in self._shown]
        positions = list(dict.fromkeys(each.position for each in failures))[:_MOST_CENTRES]
        return positions if self._explanation.steps.are_marked else [*positions, self._corpus.positions - 1]

    def _is_in_failed_step(self, suspect: Suspect) -> bool:
        bearing = self._explanation.steps.bearing(suspect.cause.file, suspect.failure.position, is_verdict=True)
        return bearing >= Weight.FAILED_TEST

    def _worth(self, line: Line) -> float:
        sign = sign_of(line.text)
        if sign in (Sign.PASSED, Sign.HARMLESS) or (self._is_known and sign is Sign.WARNING):
            return 0
        if SIGNS.get(sign, 0) >= Weight.TELLING:
            return Weight.UNEXPLAINED_SIGN
        is_trimmed = self._is_known and any(line.position in body for body in self._reports)
        if wording.is_library(line.text) or (is_trimmed and not wording.place(line.text)):
            return 0
        return Weight.OWN_PLACE if sign in (Sign.MENTION, Sign.WARNING) or wording.place(line.text) else 1


def _opening(line: Line) -> str:
    """Progress begins alike, line after line."""
    return found[0] if (found := _LETTERS.search(wording.without_places(line.text[:200]))) else ""


def _tokens(line: Line, *, with_numbers: bool) -> set[str]:
    """Numbers are news only next to a failure, or in a place. Elsewhere they are counters and times."""
    numbers = _NUMBER.findall(line.text) if with_numbers else []
    return {*_WORD.findall(line.text), *numbers, wording.place(line.text)}
