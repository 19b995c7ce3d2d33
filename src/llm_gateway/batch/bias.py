"""Corrects a model's liking for some labels, where that can be told from the labels' real frequency.

Subtracting each label's mean log-probability over the rows helps a small model greatly when the labels are about
equally common, and does great harm when one dominates. So the correction fades out as one label's share grows.
That share is judged twice, and averaged: by the model's own choices, and by its choices once its answers to
meaningless text are taken off.
"""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from .trie import normalised

Scores = Sequence[float]

MEANINGLESS = ("N/A", "", "[MASK]", "something", "some text", "...")

_FULL_BELOW, _NONE_ABOVE = 0.2, 0.4  # A label's excess share: 0 is its even share, and 1 is every row.


def has_enough(rows: int, branches: int) -> bool:
    return rows >= max(24, 3 * branches)


def offsets(rows: Sequence[Scores], meaningless: Sequence[Scores], sizes: Sequence[int]) -> list[float]:
    """What to add to each branch's score. `sizes` is how many labels each branch holds."""
    even = [size / sum(sizes) for size in sizes]

    def against(others: Sequence[Scores]) -> list[float]:
        means = map(fmean, zip(*map(normalised, others), strict=True))
        return [math.log(share) - mean for share, mean in zip(even, means, strict=True)]

    def choices(added: Scores) -> Counter[int]:
        return Counter(max(range(len(sizes)), key=lambda index: row[index] + added[index]) for row in rows)

    votes = choices([0] * len(sizes)) + choices(against(meaningless))
    excess = max((votes[index] / (2 * len(rows)) - share) / (1 - share) for index, share in enumerate(even))
    strength = min(1, max(0, (_NONE_ABOVE - excess) / (_NONE_ABOVE - _FULL_BELOW)))
    return [strength * offset for offset in against(rows)]
