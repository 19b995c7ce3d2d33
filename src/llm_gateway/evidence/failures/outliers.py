"""Among failures that look alike, those that break the pattern of the rest. They may have a cause of their own."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache

from . import wording

_RARE = 3
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,15}(?:\.\d+)?(?!\w)")
_CALLED = re.compile(r"(?<![\w.])[\w.]++(?=\()")


def outliers(failures: Sequence[tuple[str, str]]) -> list[int]:
    """Takes each one's file and message. Returns their indices, oddest first, and one of any that say the same."""
    oddness: defaultdict[int, float] = defaultdict(float)
    for values in zip(*((file, *_traits(said)) for file, said in failures), strict=True):
        groups = defaultdict(list)
        for index, value in enumerate(values):
            groups[value].append(index)
        rare = [index for group in groups.values() if len(group) <= _RARE for index in group]
        # Where most of them differ, there is no pattern to break.
        for index in rare if 2 * len(rare) < len(values) else ():
            oddness[index] += 1 / len(rare)
    firsts: dict[tuple[str, str], int] = {}
    for index in sorted(oddness, key=lambda index: -oddness[index]):
        firsts.setdefault(failures[index], index)
    return list(firsts.values())


@lru_cache(1024)
def _traits(said: str) -> tuple[Hashable, ...]:
    """Its words, what it called, the two numbers that it compared, and how they stand to each other."""
    first, second, *_ = [*map(float, _NUMBER.findall(said)[:2]), 0.0, 0.0]
    ratio = round(first / second, 2) if second else None
    relation = round(first - second, 6), ratio, first > second
    return wording.without_numbers(said), tuple(_CALLED.findall(said)), first, second, *relation
