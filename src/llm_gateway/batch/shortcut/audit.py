"""What a random sample shows of the classifier, set against the chat model's answers for the same rows. Pure."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .classifier import Indices, Matrix

Flags = NDArray[np.bool_]

MOST_AUDITS = 3
TOLERANCE = 0.01
"""The share of all rows that may be lost, against a chat model that is never wrong."""

_RISK = 0.05 / MOST_AUDITS  # So that a bound holds with 95% confidence, whichever audit is the one that passes.
_SURE = 0.99  # Whatever the others are.
_LEAST_ERRORS = 0.04  # Less turns up by chance.
_MOST_TOLERATED = 0.15  # However bad the chat model is, a classifier that differs more has not been confirmed.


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


def sure(labels: Indices, confidences: Matrix) -> Flags:
    """The surer half, both of all answers and of those for the label, since a model is too sure of its favourites."""
    bars = np.zeros(len(labels), np.float32)
    for label in np.unique(labels):
        bars[labels == label] = min(_SURE, max(np.median(confidences), np.median(confidences[labels == label])))
    return confidences >= bars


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
    is_sure: Flags

    @cached_property
    def chat_errors(self) -> float:
        """The share of rows that the chat model is shown to get wrong.

        A classifier that differs from unsure answers far more than from sure ones has found the model's mistakes.
        That is believed no further than the model's own doubt goes.
        """
        if self.is_sure.all():
            return 0
        agrees = self.guessed == self.said
        excess = Agreement.of(agrees[self.is_sure]).rate - Agreement.of(agrees[~self.is_sure]).at_most
        errors = min(excess * float(np.mean(~self.is_sure)), float(np.mean(1 - self.confidences)))
        return errors if errors >= _LEAST_ERRORS else 0

    @property
    def tolerance(self) -> float:
        return min(_MOST_TOLERATED, TOLERANCE + self.chat_errors)

    @property
    def counted(self) -> Flags:
        """An unsure answer is excused only where such answers have proved bad."""
        return self.is_sure | (not self.chat_errors)

    @property
    def agreement(self) -> Agreement:
        return Agreement.of((self.guessed == self.said)[self.counted])

    def passes(self, share: float) -> bool:
        """For a classifier that would decide this share of all rows."""
        share = max(share, 1 / 2)  # Or a poor classifier would pass once few rows were left, and for little gain.
        likely, worst = 1 - self.agreement.rate, 1 - self.agreement.at_least
        return share * likely <= self.tolerance and share * worst <= 2 * self.tolerance

    def misses(self, label: int) -> int:
        """Rows of this label that the classifier gave to another."""
        return int((self.counted & (self.said == label) & (self.guessed != label)).sum())

    def swallows(self, label: int) -> bool:
        """Whether most rows that the model gives this label clearly get another, even if it is sure of none."""
        return Agreement.of(self.guessed[self.said == label] == label).at_most < 1 / 3

    def confirms(self, label: int) -> bool:
        """Whether the classifier may give this label: the model has agreed, and differed no more than by chance."""
        agrees = self.said == label
        given = Agreement.of(agrees[(self.guessed == label) & (self.counted | agrees)])
        return given.rate > 1 / 2 and given.at_most >= 1 - self.tolerance
