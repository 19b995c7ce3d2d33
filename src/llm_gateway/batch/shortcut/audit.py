"""What a random sample shows of the classifier, set against the chat model's answers for the same rows. Pure."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .classifier import Indices, Matrix

Flags = NDArray[np.bool_]

MOST_AUDITS = 3
TOLERANCE = 0.01
"""The share of all rows that may be lost, against a chat model that is never wrong."""

SURE = 0.95
"""From this confidence on, even `tiny` is right about nine times in ten."""
SEARCHING_ROWS = 460
"""Enough to meet, 99 times in 100, a kind of row that is one in a hundred."""

_RISK = 0.05 / MOST_AUDITS  # So that a bound holds with 95% confidence, whichever audit is the one that passes.
_SIZE_FACTOR = 5  # Times the root of the number of rows: 77 of 240, and 500 of 10,000.
_RARE, _RARE_OF_EVEN = 0.02, 1 / 4  # A rare label is under both: a share of the rows, and of an even share.


def size_for(rows: int) -> int:
    return int(_SIZE_FACTOR * math.sqrt(rows))


def rare(guessed: Indices, count: int) -> list[int]:
    """The labels that the classifier seldom gives, and whose rows could be hiding among the others."""
    is_rare = np.bincount(guessed, minlength=count) < min(_RARE, _RARE_OF_EVEN / count) * len(guessed)
    return [int(label) for label in np.flatnonzero(is_rare)]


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
    agreed: int = 0
    checked: int = 0

    @classmethod
    def of(cls, agrees: Flags) -> "Agreement":
        return cls(int(agrees.sum()), len(agrees))

    def __add__(self, other: "Agreement") -> "Agreement":
        return Agreement(self.agreed + other.agreed, self.checked + other.checked)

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
class Audit:
    """Rows that the classifier would decide, and has not learnt from."""

    guessed: Indices
    said: Indices
    confidences: Matrix

    @property
    def is_sure(self) -> Flags:
        return self.confidences >= SURE

    def of(self, is_kept: Flags) -> "Audit":
        return Audit(self.guessed[is_kept], self.said[is_kept], self.confidences[is_kept])

    @property
    def telling(self) -> "Audit":
        """Without the unsure answers, if they are the fewer and differ no more than the model itself expects to err."""
        unsure = self.of(~self.is_sure)
        unexplained = (unsure.guessed != unsure.said).sum() - (1 - unsure.confidences).sum()
        is_excused = unexplained <= TOLERANCE * len(self.said) and 2 * len(unsure.said) < len(self.said)
        return self.of(self.is_sure) if is_excused else self

    @property
    def agreement(self) -> Agreement:
        return Agreement.of(self.guessed == self.said)

    def passes(self, share: float, tolerance: float) -> bool:
        """For a classifier that would decide this share of all rows."""
        share = max(share, 1 / 2)  # Or a poor classifier would pass once few rows were left, and for little gain.
        likely, worst = 1 - self.agreement.rate, 1 - self.agreement.at_least
        return share * likely <= tolerance and share * worst <= 2 * tolerance

    def given(self, label: int) -> Agreement:
        """On the rows that the classifier gave this label."""
        return self.of(self.guessed == label).agreement

    def misses(self, label: int) -> int:
        """Rows of this label that the classifier gave to another."""
        return int(((self.said == label) & (self.guessed != label)).sum())

    def swallows(self, label: int) -> bool:
        """Whether most rows that the model gives this label clearly get another."""
        return self.of(self.said == label).agreement.at_most < 1 / 3


@dataclass(frozen=True)
class Verdict:
    """Of an audit that has passed."""

    chances: Matrix
    is_decided: Flags
    """The rows that the classifier's likeliest label stands for."""
    agreement: Agreement
