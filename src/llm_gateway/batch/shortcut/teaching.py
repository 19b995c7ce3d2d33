"""The classifier imitates the chat model: it learns from the answers to its closest calls, and is then audited.

An answer always stands, and how sure it was plays no part.
"""

import asyncio

import numpy as np

from . import classifier
from .answers import Answers
from .audit import TOLERANCE, Audit
from .classifier import Known, Matrix
from .verdict import Refusal, Verdict

# These only decide how many rows are asked. What may be lost is the audit's matter.
_MOST_ASKED = 2 / 3
_LEAST_ROUND = 32
_GROWTH = 1 / 12  # A round, as a share of the rows asked so far. So the number of fits grows with their logarithm.


async def teach(rows: Matrix, known: Known, count: int, answers: Answers) -> Verdict | Refusal:
    """Until the chat model has all but stopped correcting even the closest calls."""

    async def learn() -> Matrix:
        taught = known + Known(rows[answers.is_answered], answers.said[answers.is_answered])
        return classifier.probabilities(rows, await asyncio.to_thread(classifier.fit, taught, count))

    await answers.ask(np.arange(_LEAST_ROUND))
    chances = await learn()
    while len(left := np.flatnonzero(answers.is_unasked)) > (1 - _MOST_ASKED) * len(rows):
        size = max(_LEAST_ROUND, int(_GROWTH * (len(rows) - len(left))))
        closest = left[classifier.closest_first(chances[left])[:size]]
        await answers.ask(closest)
        corrected = np.mean(answers.said[closest] != chances[closest].argmax(axis=1))
        chances = await learn()
        if corrected <= TOLERANCE:
            return await _audit(chances, answers)
    return Refusal()


async def _audit(chances: Matrix, answers: Answers) -> Verdict | Refusal:
    left = np.flatnonzero(answers.is_unasked)  # Their order is random, and played no part in the teaching.
    guessed = chances[left].argmax(axis=1)
    counts = np.bincount([*answers.said[answers.is_answered], *guessed], minlength=chances.shape[1])
    audit = Audit(guessed, counts)
    most = len(left) - (1 - _MOST_ASKED) * len(chances)
    size = 0
    while True:
        said = answers.said[left[:size]]
        for_all, by_label = audit.size_for_all(said), [audit.size_for(label, said) for label in range(len(counts))]
        needed = max(for_all, *by_label)
        if needed > most:
            return Refusal(None if for_all > most else int(np.argmax(by_label)))
        if needed <= size:
            return Verdict(chances, size, int((said == guessed[:size]).sum()))
        size = needed
        await answers.ask(left[:size])
