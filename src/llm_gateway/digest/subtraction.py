"""Takes passed tests, progress and exact repeats out of an output. Every other line stays as it is, and in order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..documents.plain import COLOUR
from ..evidence.failures import noise
from ..evidence.failures.noise import Noise

_LONGEST_PERIOD = 4
_LEAST_REPEATS = 2
_OWN_COUNT = re.compile(r"\d (?:tests? )?pass(?:ed|ing)|^. pass \d|^Ran \d")
_COUNTED = {Noise.TEST: "test", Noise.SUITE: "test suite"}


class Remainder(NamedTuple):
    lines: list[str]
    """The output's own, and a note in square brackets for each run of repeats."""
    total: int
    left_out: int
    passed: str
    """Such as "240 tests passed". Empty if no such line has gone, or the tool gives a count of its own."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def subtract(output: str) -> Remainder:
    text = output.removesuffix("\n")
    lines, kinds = text.split("\n"), _noise_in(COLOUR.sub("", text).replace("\r\n", "\n"))
    kept = list(_without_noise(lines, kinds))
    counts = Counter(kinds)
    passed = [f"{counts[kind]:,} {noun}{'s' * (counts[kind] > 1)}" for kind, noun in _COUNTED.items() if counts[kind]]
    return Remainder(
        [text for text, _ in kept],
        len(lines),
        len(lines) - sum(is_own for _, is_own in kept),
        f"{' and '.join(passed)} passed" if passed and not any(_OWN_COUNT.search(text) for text, _ in kept) else "",
    )


def _noise_in(plain: str) -> list[Noise | None]:
    noise_of, lines = noise.matcher(plain), plain.split("\n")
    kinds: list[Noise | None] = []
    for above, line in zip(["", *lines], lines, strict=False):
        # A line that was drawn several times is noise only if it was each time.
        drawn = [noise_of(each, above) for each in line.split("\r") if each]
        kinds.append(drawn[-1] if drawn and all(drawn) else None)
    telling = _telling_starts(lines, kinds)
    return [None if at in telling else kind for at, kind in enumerate(kinds)]


def _telling_starts(lines: Sequence[str], kinds: Sequence[Noise | None]) -> set[int]:
    """Those with words of their own below them, and those that never ended: the run may have hung in one."""
    starts = {at for at, kind in enumerate(kinds) if kind in (Noise.START, Noise.TEST_START)}
    filled = [at for at, line in enumerate(lines) if line.strip()]
    above_noise = {at for at, below in pairwise(filled) if kinds[below]}
    tests = [at for at in starts if kinds[at] is Noise.TEST_START]
    words = {word for at in filled if at not in starts for word in lines[at].split()} if tests else set()
    return (starts - above_noise) | {at for at in tests if lines[at].split()[-1] not in words}


def _without_noise(lines: Sequence[str], kinds: Sequence[Noise | None]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is the output's own."""
    at, is_after_blank = 0, True
    while at < len(lines):
        # A blank line that parted two runs of noise has nothing left to part.
        if kinds[at] or (is_after_blank and at and kinds[at - 1] and not lines[at].strip()):
            at += 1
            continue
        period, repeats = _repetition(lines, kinds, at)
        yield from ((line, True) for line in lines[at : at + period])
        if repeats:
            yield _note(period, repeats), False
        at += period * (1 + repeats)
        is_after_blank = not lines[at - 1].strip()


def _repetition(lines: Sequence[str], kinds: Sequence[Noise | None], at: int) -> tuple[int, int]:
    """How many lines from there come again at once, and how often. Only where a note would be shorter."""
    for period in range(1, _LONGEST_PERIOD + 1):
        if any(kinds[at : at + period]):
            break
        block, end = lines[at : at + period], at + period
        while len(block) == period and lines[end : end + period] == block:
            end += period
        repeats = (end - at) // period - 1
        is_worth_a_note = repeats * sum(len(line) + 1 for line in block) > len(_note(period, repeats))
        if repeats >= _LEAST_REPEATS and is_worth_a_note:
            return period, repeats
    return 1, 0


def _note(period: int, repeats: int) -> str:
    return f"[The {f'{period} lines' if period > 1 else 'line'} above, {repeats:,} more times]"
