"""How large a random sample must be, to show that the classifier's other labels are the chat model's. Pure.

This is acceptance sampling without replacement, as in the audit of an election. A sample grows with each difference
that it finds, and each size spends a part of the risk. The same test is made for each label, so that a rare one is not
lost in the total. Since all must pass, they need not share the risk (an intersection-union test).
"""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from .classifier import Indices

RISK = 0.05
TOLERANCE = 0.01
"""The share of all rows that may get another label than the chat model would give."""
LABEL_TOLERANCE = 0.1
"""The rows that a label may lose or wrongly gain, as a share of those that it has."""


class Audit:
    def __init__(self, guessed: Indices, counts: Indices) -> None:
        """`guessed` is for the rows that have not been asked, in random order. `counts` are each label's in all."""
        self._guessed, self._counts = guessed, counts
        self._log_factorials = np.log(np.arange(len(guessed) + 1).clip(1)).cumsum()

    def size_for_all(self, said: Indices) -> int:
        """The sample that would pass with these answers for its first rows, and no further difference."""
        differing = int((said != self._guessed[: len(said)]).sum())
        return self._size(int(TOLERANCE * self._counts.sum()), differing)

    def size_for(self, label: int, said: Indices) -> int:
        differing = int(((said == label) != (self._guessed[: len(said)] == label)).sum())
        return self._size(int(LABEL_TOLERANCE * self._counts[label]), differing)

    def _size(self, allowed: int, found: int) -> int:
        """The least sample that would hardly find so few, if more than `allowed` were left outside it."""
        risk = RISK / ((found + 1) * (found + 2))  # These add up to RISK.
        sizes = range(len(self._guessed))
        return bisect_left(sizes, True, key=lambda size: self._chance(found, found + allowed + 1, size) <= risk)

    def _chance(self, found: int, differing: int, size: int) -> float:
        """That a sample has at most `found` of the differing rows: the hypergeometric distribution."""
        rows = len(self._guessed)
        if differing > rows:
            return 0
        hits = np.arange(max(0, differing - (rows - size)), min(found, size) + 1)
        ways = self._log_ways(size, hits) + self._log_ways(rows - size, differing - hits)
        return float(np.exp(ways - self._log_ways(rows, np.array([differing]))).sum())

    def _log_ways(self, total: int, chosen: Indices) -> NDArray[np.float64]:
        logs = self._log_factorials
        ways: NDArray[np.float64] = logs[total] - logs[chosen] - logs[total - chosen]
        return ways
