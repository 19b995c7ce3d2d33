"""The way for a chat model that is seldom wrong: the classifier learns from its answers to the closest calls."""

import asyncio

import numpy as np

from . import audit, classifier
from .answers import Answers
from .audit import Audit, Verdict
from .classifier import Indices, Known, Matrix

_LEAST_ROUND = 24
_GROWTH = 1 / 12  # A round, as a share of the rows asked so far. So the number of fits grows with their logarithm.
_MOST_ASKED = 0.6  # Past this share, the labels don't go by topic, and the rest would be little to gain.
_SETTLED = 0.08  # Once no more of the closest calls are wrong, under one in a hundred of the other rows is.
_EXCUSED = 0.5  # Of the model's doubt, as its own slips. With all of it, a timid model would stop teaching too soon.
_LEAST_AUDIT = 300  # Enough to meet, 95 times in 100, a kind of row that is one in a hundred.
_LEAST_PER_LABEL = 4


async def teach(rows: Matrix, known: Known, count: int, answers: Answers) -> Verdict | None:
    lesson = _Lesson(rows, known, count, answers)
    for _ in range(audit.MOST_AUDITS):
        if not await lesson.ask_close_calls():
            break
        sample, by_label, rare = await lesson.audit()
        is_lost = any(map(by_label.misses, rare)) or any(map(by_label.swallows, range(count)))
        sample, by_label = (each.telling for each in (sample, by_label))
        if sample.passes(lesson.share_left, audit.TOLERANCE) and not is_lost:
            confirmed = [label for label in range(count) if _confirms(by_label, label)]
            return Verdict(lesson.chances, answers.is_unasked & np.isin(lesson.guessed, confirmed), sample.agreement)
    return None


def _confirms(sample: Audit, label: int) -> bool:
    """Whether the classifier may give this label: the model has agreed, and differed no more than by chance."""
    given = sample.given(label)
    return given.rate > 1 / 2 and given.at_most >= 1 - audit.TOLERANCE


class _Lesson:
    def __init__(self, rows: Matrix, known: Known, count: int, answers: Answers) -> None:
        self._rows, self._known, self._count, self._answers = rows, known, count, answers
        self.chances = classifier.probabilities(rows, classifier.fit(known, count))
        self._foreseen = self.guessed
        """The classifier's guess for a row, before it had the answer."""

    @property
    def share_left(self) -> float:
        return len(self._left) / len(self._rows)

    @property
    def guessed(self) -> Indices:
        guessed: Indices = self.chances.argmax(axis=1)
        return guessed

    @property
    def _left(self) -> Indices:
        return np.flatnonzero(self._answers.is_unasked)

    async def ask_close_calls(self) -> bool:
        """Until the model has all but stopped correcting even the closest. False if it never does."""
        await self._learn()
        while self.share_left > 1 - _MOST_ASKED:
            left = self._left
            size = max(_LEAST_ROUND, int(_GROWTH * (len(self._rows) - len(left))))
            closest = left[classifier.closest_first(self.chances[left])[:size]]
            await self._ask(closest)
            await self._learn()
            is_corrected = self._answers.is_answered & (self._answers.said != self._foreseen)
            doubts = np.where(self._answers.is_answered, 1 - self._answers.confidences, 0)
            if (is_corrected - _EXCUSED * doubts)[closest].mean() <= _SETTLED:
                return True
        return False

    async def audit(self) -> tuple[Audit, Audit, list[int]]:
        """A random sample; the same with more rows for the labels that it has few of; and the rare labels."""
        left = self._left  # Their order is random, and played no part in the choice of close calls.
        size = audit.size_for(len(self._rows))
        await self._ask(left[:size])
        rare = self._rare()
        chosen, rest = np.split(left, [max(size, audit.SEARCHING_ROWS if rare else _LEAST_AUDIT)])
        guessed = self.guessed
        lacking = _LEAST_PER_LABEL - np.bincount(guessed[chosen], minlength=self._count)
        more = np.concatenate([chosen, *(rest[guessed[rest] == label][: max(0, n)] for label, n in enumerate(lacking))])
        await self._ask(more)
        return self._answers.audit(chosen, guessed), self._answers.audit(more, guessed), rare

    async def _ask(self, rows: Indices) -> None:
        self._foreseen[rows] = self.guessed[rows]
        await self._answers.ask(rows)

    def _rare(self) -> list[int]:
        """Labels that could be hiding among the others: the classifier seldom gives them, or has never been right."""
        said = self._answers.said
        unproven = set(range(self._count)) - set(said[said == self._foreseen].tolist())
        return sorted({*audit.rare(self.guessed, self._count), *unproven})

    async def _learn(self) -> None:
        taught = self._answers.is_answered
        known = self._known + Known(self._rows[taught], self._answers.said[taught])
        weights = await asyncio.to_thread(classifier.fit, known, self._count)
        self.chances = classifier.probabilities(self._rows, weights)
