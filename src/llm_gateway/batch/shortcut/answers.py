"""What the chat model has said of a block's rows. Asking is what costs time, so no row is asked twice."""

from collections.abc import Awaitable, Callable, Sequence

import numpy as np

from .classifier import Flags, Indices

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

    @property
    def is_failed(self) -> Flags:
        flags: Flags = self.said == _FAILED
        return flags

    async def ask(self, rows: Indices) -> None:
        rows = rows[self.is_unasked[rows]]
        for row, choice in zip(rows, await self._ask(rows.tolist()), strict=True):
            self.said[row], self.confidences[row] = choice or (_FAILED, 0)
