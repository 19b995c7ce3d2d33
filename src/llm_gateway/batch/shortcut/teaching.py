"""Which rows the chat model is asked, and which the classifier may then decide. Pure: `ask` is what costs time.

The same rows and answers always lead to the same questions, so a run that was killed retraces its steps for free.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import numpy as np

from . import audit, classifier
from .audit import Agreement, Audit, Flags
from .classifier import Indices, Matrix

Choice = tuple[int, float]
"""A label and its probability."""
Ask = Callable[[list[int]], Awaitable[Sequence[Choice | None]]]
"""The chat model's choice for each of these rows, or None where it failed."""

_FIRST_ROWS = 32
_LEAST_ROUND = 24
_GROWTH = 1 / 8  # A round, as a share of the rows asked so far. So the number of fits grows with their logarithm.
_MOST_ASKED = 0.6  # Past this share, the labels don't go by topic, and the rest would be little to gain.
_CLOSE_CALL_FACTOR = 5  # The closest calls go wrong at least this many times as often as all the rows do.
_LEAST_AUDIT = 60
_STRICT_AUDIT = 300  # Enough to meet, 95 times in 100, a kind of row that is one in a hundred.
_SEARCHING_AUDIT = 460  # The same, 99 times in 100.
_LEAST_PER_LABEL = 4
_RARE = 1 / 4  # Of an even share of the rows.
_UNASKED, _FAILED = -1, -2


@dataclass(frozen=True)
class Known:
    """Texts whose labels are taken as right."""

    vectors: Matrix
    labels: Indices


@dataclass(frozen=True)
class Ruling:
    choices: dict[int, Choice]
    """The classifier's, by row. Every other row is the chat model's."""
    agreement: Agreement
    learnt: Known


async def teach(rows: Matrix, known: Known, count: int, ask: Ask) -> Ruling | None:
    """None if the classifier cannot be shown to do as well. `rows` are in random order, and `known` has every label."""
    features = await asyncio.to_thread(classifier.smoothed, np.concatenate([rows, known.vectors]), rows)
    lesson = _Lesson(features[: len(rows)], Known(features[len(rows) :], known.labels), count, ask)
    await lesson.ask(np.arange(_FIRST_ROWS))
    # Until an audit has measured the model's errors, its own doubt stands in for them.
    tolerance = audit.TOLERANCE + lesson.doubt / 2
    for _ in range(audit.MOST_AUDITS):
        if not await lesson.settle_close_calls(tolerance):
            return None
        random, by_label, rare = await lesson.audit()
        tolerance = random.tolerance
        if lesson.is_settled(tolerance) and random.passes(lesson.share_left) and not any(map(by_label.misses, rare)):
            taught = lesson.sure
            choices = lesson.choices([label for label in range(count) if by_label.confirms(label)], random)
            return Ruling(choices, random.agreement, Known(rows[taught], lesson.said[taught]))
    return None


class _Lesson:
    def __init__(self, rows: Matrix, known: Known, count: int, ask: Ask) -> None:
        self._rows, self._known, self._count, self._ask = rows, known, count, ask
        self.said = np.full(len(rows), _UNASKED, np.intp)
        self._confidences = np.zeros(len(rows), np.float32)
        self._chances = np.zeros((len(rows), count), np.float32)
        self._foreseen = np.full(len(rows), _UNASKED, np.intp)
        """The classifier's guess for a row, before it had the answer."""
        self._last_round = np.arange(0)
        self._doubts_are_idle = False

    @property
    def doubt(self) -> float:
        return float(np.sum(1 - self._confidences[self.said >= 0])) / max(1, int(np.sum(self.said >= 0)))

    @property
    def share_left(self) -> float:
        return float(np.mean(self.said == _UNASKED))

    @property
    def sure(self) -> Flags:
        flags = self.said >= 0
        flags[flags.copy()] = audit.sure(self.said[flags], self._confidences[flags])
        return flags

    @property
    def _believed(self) -> Flags:
        return self.said >= 0 if self._doubts_are_idle else self.sure

    @property
    def _guessed(self) -> Indices:
        guessed: Indices = self._chances.argmax(axis=1)
        return guessed

    @property
    def _left(self) -> Indices:
        return np.flatnonzero(self.said == _UNASKED)

    async def ask(self, rows: Indices) -> None:
        if self._chances.any():
            self._foreseen[rows] = self._guessed[rows]
        for row, choice in zip(rows, await self._ask(rows.tolist()), strict=True):
            self.said[row], self._confidences[row] = choice or (_FAILED, 0)

    def is_settled(self, tolerance: float) -> bool:
        """Whether the model has all but stopped correcting even the closest calls."""
        corrected = (self._believed & (self.said != self._foreseen))[self._last_round]
        return bool(corrected.mean() <= _CLOSE_CALL_FACTOR * tolerance)

    async def settle_close_calls(self, tolerance: float) -> bool:
        await self._learn()
        while self.share_left > 1 - _MOST_ASKED:
            left = self._left
            size = max(_LEAST_ROUND, int(_GROWTH * (len(self._rows) - len(left))))
            self._last_round = left[classifier.closest_first(self._chances[left])[:size]]
            await self.ask(self._last_round)
            await self._learn()
            if self.is_settled(tolerance):
                return True
        return False

    async def audit(self) -> tuple[Audit, Audit, list[int]]:
        """A random sample; the same with more rows for the labels that it has few of; and the rare labels."""
        left = self._left  # The order is random, and no choice so far has looked at it, past the first rows.
        size = max(_LEAST_AUDIT, int(3 * math.sqrt(len(self._rows))))
        await self.ask(left[:size])
        self._doubts_are_idle = not self._audit_of(left[:size]).chat_errors
        rare = self._rare()
        longer = _SEARCHING_AUDIT if rare else _STRICT_AUDIT if self._doubts_are_idle else size
        await self.ask(left[size:longer])
        random, rest = np.split(left, [max(size, longer)])
        guessed = self._guessed
        lacking = _LEAST_PER_LABEL - np.bincount(guessed[random], minlength=self._count)
        more = np.concatenate([rest[guessed[rest] == label][: max(0, n)] for label, n in enumerate(lacking)])
        await self.ask(more)
        found = self._audit_of(random)
        self._doubts_are_idle = not found.chat_errors
        return found, self._audit_of(np.concatenate([random, more])), rare

    def choices(self, confirmed: list[int], found: Audit) -> dict[int, Choice]:
        guessed, best = self._guessed, self._chances.max(axis=1)
        is_ours = self.said == _UNASKED
        if found.chat_errors:
            is_ours |= (self.said >= 0) & ~self.sure & (guessed != self.said) & (best > self._confidences)
        rows = np.flatnonzero(is_ours & np.isin(guessed, confirmed))
        return {int(row): (int(guessed[row]), float(best[row])) for row in rows}

    def _rare(self) -> list[int]:
        """Labels that could be hiding among the others: the classifier seldom gives them, or has never been right."""
        given = np.bincount(self._guessed, minlength=self._count)
        foreseen = np.bincount(self.said[(self.said >= 0) & (self.said == self._foreseen)], minlength=self._count)
        return [int(n) for n in np.flatnonzero((given < _RARE * len(self._rows) / self._count) | (foreseen == 0))]

    def _audit_of(self, rows: Indices) -> Audit:
        rows = rows[self.said[rows] >= 0]
        return Audit(self._guessed[rows], self.said[rows], self._confidences[rows], self.sure[rows])

    async def _learn(self) -> None:
        taught = self._believed
        vectors = np.concatenate([self._known.vectors, self._rows[taught]])
        labels = np.concatenate([self._known.labels, self.said[taught]])
        weights = await asyncio.to_thread(classifier.fit, vectors, labels, self._count)
        self._chances = classifier.probabilities(self._rows, weights)
