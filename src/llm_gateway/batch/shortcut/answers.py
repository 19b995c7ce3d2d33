"""What the chat model has said of a block's rows. Asking is what costs time, so no row is asked twice."""

from collections.abc import Awaitable, Callable, Sequence

import numpy as np

from .audit import Audit, Flags
from .classifier import Indices

Choice = tuple[int, float]
"""A label and its probability."""
Ask = Callable[[list[int]], Awaitable[Sequence[Choice | None]]]
"""The chat model's choice for each of these rows, or None where it failed."""

_UNASKED, _FAILED = -1, -2


class Answers:
    def __init__(self, rows: int, ask: Ask) -> None:
        self._ask = ask
        self.said = np.full(rows, _UNASKED, np.intp)
        self.confidences = np.zeros(rows, np.float32)

    @property
    def is_answered(self) -> Flags:
        return self.said >= 0

    @property
    def is_unasked(self) -> Flags:
        flags: Flags = self.said == _UNASKED
        return flags

    async def ask(self, rows: Indices) -> None:
        rows = rows[self.is_unasked[rows]]
        for row, choice in zip(rows, await self._ask(rows.tolist()), strict=True):
            self.said[row], self.confidences[row] = choice or (_FAILED, 0)

    def audit(self, rows: Indices, guessed: Indices) -> Audit:
        rows = rows[self.is_answered[rows]]
        return Audit(guessed[rows], self.said[rows], self.confidences[rows])
