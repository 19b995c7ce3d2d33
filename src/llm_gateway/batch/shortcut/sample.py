"""The classifier's guesses for some random rows, set against a weak chat model's answers. Pure."""

import math
from dataclasses import dataclass

import numpy as np

from .classifier import Flags, Indices, Matrix

MOST_LOOKS = 3
SURE = 0.95
"""From this confidence on, even `tiny` is right about nine times in ten."""

_RISK = 0.05 / MOST_LOOKS  # So that a bound holds with 95% confidence, whichever look is the one that passes.


def lower_bound(hits: int, trials: int) -> float:
    """On the rate of hits: Clopper and Pearson's, which is exact."""
    if not hits:
        return 0
    counts = np.arange(hits, trials + 1)
    ways = np.array([math.lgamma(trials + 1) - math.lgamma(n + 1) - math.lgamma(trials - n + 1) for n in counts])
    low, high = 0.0, 1.0
    for _ in range(30):
        rate = (low + high) / 2
        chance = np.exp(ways + counts * math.log(rate) + (trials - counts) * math.log1p(-rate)).sum()
        low, high = (rate, high) if chance < _RISK else (low, rate)
    return low


@dataclass(frozen=True)
class Agreement:
    agreed: int
    checked: int

    @property
    def rate(self) -> float:
        return self.agreed / max(1, self.checked)

    @property
    def at_least(self) -> float:
        return lower_bound(self.agreed, self.checked)

    @property
    def at_most(self) -> float:
        return 1 - lower_bound(self.checked - self.agreed, self.checked)


@dataclass(frozen=True)
class Sample:
    guessed: Indices
    said: Indices
    confidences: Matrix

    @property
    def is_sure(self) -> Flags:
        return self.confidences >= SURE

    @property
    def agreement(self) -> Agreement:
        return Agreement(int((self.guessed == self.said).sum()), len(self.said))

    def of(self, is_kept: Flags) -> "Sample":
        return Sample(self.guessed[is_kept], self.said[is_kept], self.confidences[is_kept])
