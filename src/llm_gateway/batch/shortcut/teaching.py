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
_GROWTH = 1 / 12  # A round, as a share of the rows asked so far. So the number of fits grows with their logarithm.
_MOST_ASKED = 0.6  # Past this share, the labels don't go by topic, and the rest would be little to gain.
_SETTLED = 0.08  # Once no more of the closest calls are wrong, under one in a hundred of the other rows is.
_WEAK_DOUBT = 0.06  # A model's mean doubt, from which on it is taken for weak until an audit has measured it.
_AUDIT_FACTOR = 5  # Times the root of the number of rows: 77 of 240, and 500 of 10,000.
_STRICT_AUDIT = 300  # Enough to meet, 95 times in 100, a kind of row that is one in a hundred.
_SEARCHING_AUDIT = 460  # The same, 99 times in 100.
_LEAST_PER_LABEL = 4
_RARE, _RARE_OF_EVEN = 0.02, 1 / 4  # A rare label is under both: a share of the rows, and of an even share.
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
    await lesson.begin()
    for _ in range(audit.MOST_AUDITS):
        if not await lesson.ask_close_calls():
            break
        sample, by_label, rare = await lesson.audit()
        is_lost = any(map(by_label.misses, rare)) or any(map(by_label.swallows, range(count)))
        if lesson.is_settled and sample.passes(lesson.share_left) and not is_lost:
            choices = lesson.choices([label for label in range(count) if by_label.confirms(label)])
            return Ruling(choices, sample.agreement, Known(rows[lesson.taught], lesson.said[lesson.taught]))
    return None


class _Lesson:
    def __init__(self, rows: Matrix, known: Known, count: int, ask: Ask) -> None:
        self._rows, self._known, self._count, self._ask_model = rows, known, count, ask
        self.said = np.full(len(rows), _UNASKED, np.intp)
        self._confidences = np.zeros(len(rows), np.float32)
        self._chances = np.zeros((len(rows), count), np.float32)
        self._foreseen = np.full(len(rows), _UNASKED, np.intp)
        """The classifier's guess for a row, before it had the answer."""
        self._last_round = np.arange(0)
        self._is_weak = False
        """Whether the chat model is often wrong."""

    @property
    def share_left(self) -> float:
        return len(self._left) / len(self._rows)

    @property
    def taught(self) -> Flags:
        """A weak model errs even when sure, and a few such answers undo what the names and examples taught.

        So only those that bear the classifier out are learnt from. The audit counts the others all the same.
        """
        taught: Flags = self.said == self._guessed if self._is_weak else self.said >= 0
        return taught

    @property
    def is_settled(self) -> bool:
        """Whether the model has all but stopped correcting even the closest calls. A weak one is not waited for."""
        corrected = (self.said >= 0) & (self.said != self._foreseen)
        return self._is_weak or bool(corrected[self._last_round].mean() <= _SETTLED)

    @property
    def _sure(self) -> Flags:
        answered, flags = self.said >= 0, np.zeros(len(self._rows), np.bool_)
        flags[answered] = audit.sure(self.said[answered], self._confidences[answered])
        return flags

    @property
    def _guessed(self) -> Indices:
        guessed: Indices = self._chances.argmax(axis=1)
        return guessed

    @property
    def _left(self) -> Indices:
        return np.flatnonzero(self.said == _UNASKED)

    async def begin(self) -> None:
        await self._learn()
        await self._ask(np.arange(_FIRST_ROWS))
        confidences = self._confidences[self.said >= 0]
        # A confidence that is the same for every row says nothing.
        self._is_weak = len(set(confidences)) > 1 and bool(1 - confidences.mean() > _WEAK_DOUBT)

    async def ask_close_calls(self) -> bool:
        """False if they do not settle."""
        await self._learn()
        while self.share_left > 1 - _MOST_ASKED:
            left = self._left
            size = max(_LEAST_ROUND, int(_GROWTH * (len(self._rows) - len(left))))
            self._last_round = left[classifier.closest_first(self._chances[left])[:size]]
            await self._ask(self._last_round)
            await self._learn()
            if self.is_settled:
                return True
        return False

    async def audit(self) -> tuple[Audit, Audit, list[int]]:
        """A random sample; the same with more rows for the labels that it has few of; and the rare labels."""
        left = self._left  # Their order is random, and played no part in the choice of close calls.
        size = int(_AUDIT_FACTOR * math.sqrt(len(self._rows)))
        await self._ask(left[:size])
        self._is_weak = bool(self._audit_of(left[:size]).chat_errors)
        rare = self._rare()
        longer = _SEARCHING_AUDIT if rare else size if self._is_weak else _STRICT_AUDIT
        await self._ask(left[size:longer])
        chosen, rest = np.split(left, [max(size, longer)])
        guessed = self._guessed
        lacking = _LEAST_PER_LABEL - np.bincount(guessed[chosen], minlength=self._count)
        more = np.concatenate([rest[guessed[rest] == label][: max(0, n)] for label, n in enumerate(lacking)])
        await self._ask(more)
        sample = self._audit_of(chosen)
        self._is_weak = bool(sample.chat_errors)
        return sample, self._audit_of(np.concatenate([chosen, more])), rare

    def choices(self, confirmed: list[int]) -> dict[int, Choice]:
        guessed, is_ours = self._guessed, self.said == _UNASKED
        if self._is_weak:
            is_ours |= (self.said >= 0) & (self.said != guessed) & ~self._sure
        rows = np.flatnonzero(is_ours & np.isin(guessed, confirmed))
        return {int(row): (int(guessed[row]), float(self._chances[row].max())) for row in rows}

    async def _ask(self, rows: Indices) -> None:
        self._foreseen[rows] = self._guessed[rows]
        for row, choice in zip(rows, await self._ask_model(rows.tolist()), strict=True):
            self.said[row], self._confidences[row] = choice or (_FAILED, 0)

    def _rare(self) -> list[int]:
        """Labels that could be hiding among the others: the classifier seldom gives them, or has never been right."""
        given = np.bincount(self._guessed, minlength=self._count)
        is_rare = given < min(_RARE, _RARE_OF_EVEN / self._count) * len(self._rows)
        if not self._is_weak:  # A weak model is shy of some labels, however common.
            is_rare |= ~np.isin(np.arange(self._count), self.said[self.said == self._foreseen])
        return [int(label) for label in np.flatnonzero(is_rare)]

    def _audit_of(self, rows: Indices) -> Audit:
        rows = rows[self.said[rows] >= 0]
        return Audit(self._guessed[rows], self.said[rows], self._confidences[rows], self._sure[rows])

    async def _learn(self) -> None:
        vectors = np.concatenate([self._known.vectors, self._rows[self.taught]])
        labels = np.concatenate([self._known.labels, self.said[self.taught]])
        weights = await asyncio.to_thread(classifier.fit, vectors, labels, self._count)
        self._chances = classifier.probabilities(self._rows, weights)
