"""The way for a chat model that the catalog marks as weak: it checks the classifier, and teaches it nothing.

Such a model is worse than the classifier even on the closest calls, and errs when it is sure too. On banking
messages, every way of learning from `tiny`'s answers left the classifier worse than its names and examples had.
The check only tells whether the labels go by topic. It bounds no loss, since there is no right answer to compare with.
"""

import math

import numpy as np

from .answers import Answers, Choice
from .audit import TOLERANCE
from .classifier import Indices, Matrix
from .sample import MOST_LOOKS, SURE, Sample
from .verdict import Verdict

_SIZE_FACTOR = 5  # Times the root of the number of rows: 77 of 240, and 500 of 10,000.
_SEARCHING_ROWS = 460  # Enough to meet, 99 times in 100, a kind of row that is one in a hundred.
_RARE, _RARE_OF_EVEN = 0.02, 1 / 4  # A rare label is under both: a share of the rows, and of an even share.
_BOAST = 0.1  # What an unsure answer claims beyond its real chance. For `tiny` it is 0.1 to 0.3.
_MOST_TOLERATED = 0.15  # However bad the chat model is, a classifier that differs more has not been confirmed.


async def check(chances: Matrix, answers: Answers) -> Verdict | None:
    """None unless the chat model's answers bear the classifier out."""
    guessed, count = chances.argmax(axis=1), chances.shape[1]
    rare = _rare(guessed, count)
    size = int(_SIZE_FACTOR * math.sqrt(len(guessed)))
    for look in range(MOST_LOOKS):  # A sample that leaves it open is made larger.
        rows = np.arange(min(len(guessed), max(size + look * size // 2, _SEARCHING_ROWS if rare else 0)))
        await answers.ask(rows)
        rows = rows[answers.is_answered[rows]]
        sample = Sample(guessed[rows], answers.said[rows], answers.confidences[rows])
        tolerance, sure = min(_MOST_TOLERATED, TOLERANCE + _chat_errors(sample, count)), sample.of(sample.is_sure)
        if _passes(sure, float(answers.is_unasked.mean()), tolerance) and _is_a_match(sample, count):
            break
    else:
        return None

    disputed = [label for label in range(count) if sure.of(sure.guessed == label).agreement.at_most < 1 - tolerance]
    await answers.ask(np.flatnonzero(np.isin(guessed, [*disputed, *_hiding(sure, rare)])))
    return Verdict(chances, sample.agreement.checked, sample.agreement.agreed)


def overrules(guess: Choice, answer: Choice | None) -> bool:
    return answer is not None and answer[0] != guess[0] and answer[1] < SURE


def _rare(guessed: Indices, count: int) -> list[int]:
    """The labels that the classifier seldom gives, and whose rows could be hiding among the others."""
    is_rare = np.bincount(guessed, minlength=count) < min(_RARE, _RARE_OF_EVEN / count) * len(guessed)
    return [int(label) for label in np.flatnonzero(is_rare)]


def _chat_errors(sample: Sample, count: int) -> float:
    """The share of rows that the chat model is shown to get wrong, and on which the classifier may therefore differ.

    A classifier that differs from unsure answers far more than from sure ones has found the model's mistakes. That is
    believed no further than the model's own doubt goes. A label that the classifier cannot see at all proves nothing.
    """
    unseen = [label for label in range(count) if sample.of(sample.said == label).agreement.at_most < 1 / 3]
    sample = sample.of(~np.isin(sample.said, unseen))
    if sample.is_sure.all():
        return 0
    excess = sample.of(sample.is_sure).agreement.rate - sample.of(~sample.is_sure).agreement.at_most
    return min(excess * float(np.mean(~sample.is_sure)), float(np.mean(1 - sample.confidences)))


def _passes(sure: Sample, share: float, tolerance: float) -> bool:
    """For a classifier that would decide this share of all rows."""
    share = max(share, 1 / 2)  # Or a poor classifier would pass once few rows were left, and for little gain.
    likely, worst = 1 - sure.agreement.rate, 1 - sure.agreement.at_least
    return share * likely <= tolerance and share * worst <= 2 * tolerance


def _is_a_match(sample: Sample, count: int) -> bool:
    """Whether the classifier agrees with the unsure answers as often as a second judge of the model's skill would.

    Sure answers are for easy rows. A classifier that gets only those right must not overrule the model on the others.
    A model that is never unsure is not weak at these labels, and is imitated instead.
    """
    unsure = sample.of(~sample.is_sure)
    if not len(unsure.said):
        return False
    skill = float(unsure.confidences.mean()) - _BOAST
    return unsure.agreement.at_most >= skill**2 + (1 - skill) ** 2 / (count - 1)


def _hiding(sure: Sample, rare: list[int]) -> set[int]:
    """The labels that the classifier gave to rows of a rare one."""
    return {int(label) for label in sure.guessed[np.isin(sure.said, rare) & (sure.said != sure.guessed)]}
