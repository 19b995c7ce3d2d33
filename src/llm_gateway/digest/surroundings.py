"""The lines that nothing shown accounts for. No list of signs knows every tool, so the cause may be among them."""

import math
import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile, zip_longest
from typing import TypeVar

from ..evidence.corpus import Corpus, Line
from ..evidence.failures import blocks, noise, wording
from ..evidence.failures.causes import Setting
from ..evidence.failures.explanation import Explanation, Suspect
from ..evidence.failures.noise import Noise
from ..evidence.failures.rules import Sign
from ..evidence.failures.signs import sign_of
from ..evidence.weights import SIGNS, Weight

T = TypeVar("T")

_MOST_LINES = 700
_MOST_CENTRES = 30
_MOST_ERRORS = 8
_REACH = 400
_CONTEXT_LINES = 5
_MOST_ALIKE, _MOST_TELLING_ALIKE = 3, 8
_WORD = re.compile(r"[^\W\d]{3,}")
_LETTERS = re.compile(r"[^\W\d]+")
_NEW_STEP = r"##\[(?:group\]Run |section\])"
_STEP_EDGE = {-1: re.compile(_NEW_STEP), 1: re.compile(rf"{_NEW_STEP}|##\[error\].*exit code")}


def in_turns(rows: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*rows)) if item is not None)


def context(corpus: Corpus, extent: Sequence[Line], others: Container[int]) -> Iterator[Line]:
    """What had been started when a failure came, and the lines on either side of it, up to those of `others`."""

    def is_plain(line: Line) -> bool:
        return line.position not in others and not noise.looks_like(line.text) and not line.text.startswith("##[")

    first, last = (pick(extent, key=lambda line: line.position) for pick in (min, max))
    start = next((line for line in corpus.before(first, _REACH) if noise.looks_like(line.text)), None)
    if start and noise.looks_like(start.text) in (Noise.START, Noise.TEST_START):
        yield start
    sides = (takewhile(is_plain, walk(line, _REACH)) for walk, line in ((corpus.before, first), (corpus.after, last)))
    worded = (islice(filter(_has_words, side), _CONTEXT_LINES) for side in sides)
    yield from (line for line in in_turns(worded) if not wording.is_library(line.text))


def surroundings(corpus: Corpus, explanation: Explanation, shown: Collection[Line]) -> Iterator[Line]:
    """Best first, and only those that add to what is shown."""
    seen = {token for line in shown for token in _tokens(line)}
    for line in chain(_other_errors(corpus, explanation, seen), _near_lines(corpus, explanation, shown, seen)):
        seen |= _tokens(line)
        yield line


def _other_errors(corpus: Corpus, explanation: Explanation, seen: set[str]) -> Iterator[Line]:
    """What was taken for the report of one test may be that of a whole file, with many different errors."""
    errors = (each for each in explanation.suspects if each.cause.sign in (Sign.FATAL, Sign.ERROR))
    hidden = _in_failed_step(corpus, explanation, (each for each in errors if each.cause.setting is Setting.INSIDE))
    new = (each for each in hidden if not seen.issuperset(_WORD.findall(each.cause.kind)))
    for suspect in islice(new, _MOST_ERRORS):
        yield (line := corpus.line(suspect.failure.position))
        yield from blocks.own_place(corpus, line, blocks.of_failure(corpus, line))


def _near_lines(corpus: Corpus, explanation: Explanation, shown: Collection[Line], seen: set[str]) -> Iterator[Line]:
    distances = dict(islice(_outwards(corpus, _centres(corpus, explanation, shown), explanation), _MOST_LINES))
    lines = filter(_has_words, map(corpus.line, sorted(distances)))
    openings = {line: _opening(line) for line in lines}
    counts = Counter(openings.values())
    worths = {line: _worth(line) for line in openings if line not in shown}

    def score(line: Line) -> float:
        closeness = math.exp(-distances[line.position] / Weight.AROUND_LINES)
        nearness = Weight.FAR_AWAY + (1 - Weight.FAR_AWAY) * closeness
        return float(worths[line] * nearness / counts[openings[line]] ** Weight.COMMON_OPENING)

    taken: Counter[str] = Counter()
    for line in sorted((line for line in worths if score(line) >= Weight.WORTH_GUESSING), key=score, reverse=True):
        most = _MOST_TELLING_ALIKE if worths[line] > 1 else _MOST_ALIKE
        if taken[openings[line]] < most and not _tokens(line) <= seen:
            taken[openings[line]] += 1
            yield line


def _outwards(corpus: Corpus, centres: list[int], explanation: Explanation) -> Iterator[tuple[int, int]]:
    """Positions in the failed step, each with its distance from the nearest failure. Nearest first."""
    accounted_for, visited = explanation.accounted_for, set()
    fronts = [(centre, step) for centre in centres for step in (-1, 1)]
    for distance in range(_REACH):
        going_on = []
        for position, step in fronts:
            if not 0 <= position < corpus.positions or (distance and position in visited):
                continue
            visited.add(position)
            if position not in accounted_for:
                if _STEP_EDGE[step].match(corpus.line(position).text):
                    continue
                yield position, distance
            going_on.append((position + step, step))
        fronts = going_on


def _centres(corpus: Corpus, explanation: Explanation, shown: Collection[Line]) -> list[int]:
    """Unless a tool has named the test or the place, lines that say the same may each be a failure of its own."""
    suspects = _in_failed_step(corpus, explanation, explanation.anchors.values())
    telling = [each for each in suspects if SIGNS[each.cause.sign] >= Weight.TELLING]
    failures = [each.failure for each in telling]
    for each in telling:
        failures += [] if each.is_definite else each.cause.failures[:_MOST_TELLING_ALIKE]
    # A warning or a mere mention may be what failed the run.
    failures += [each.failure for each in suspects if corpus.line(each.failure.position) in shown]
    positions = list(dict.fromkeys(each.position for each in failures))[:_MOST_CENTRES]
    return positions if explanation.steps.are_marked else [*positions, corpus.positions - 1]


def _in_failed_step(corpus: Corpus, explanation: Explanation, suspects: Iterable[Suspect]) -> list[Suspect]:
    return [each for each in suspects if explanation.steps.is_in_failed_step(corpus.line(each.failure.position))]


def _worth(line: Line) -> float:
    sign = sign_of(line.text)
    if sign in (Sign.PASSED, Sign.HARMLESS):
        return 0
    if SIGNS.get(sign, 0) >= Weight.TELLING:
        return Weight.UNEXPLAINED_SIGN
    if wording.is_library(line.text):
        return 0
    return Weight.OWN_PLACE if sign in (Sign.MENTION, Sign.WARNING) or wording.place(line.text) else 1


def _opening(line: Line) -> str:
    """Progress begins alike, line after line."""
    return found[0] if (found := _LETTERS.search(wording.without_places(line.text[:200]))) else ""


def _has_words(line: Line) -> bool:
    return any(map(str.isalnum, line.text))


def _tokens(line: Line) -> set[str]:
    """Numbers are news only in a place. Elsewhere they are counters and times."""
    return {*_WORD.findall(line.text), wording.place(line.text)}
