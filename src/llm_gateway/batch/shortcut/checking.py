"""The way for a chat model that is often wrong: it checks the classifier, and teaches it nothing.

Such a model is worse than the classifier even on the closest calls, and errs when it is sure too. On banking
messages, every way of learning from `tiny`'s answers left the classifier worse than its names and examples had.
"""

import numpy as np

from . import audit
from .answers import Answers
from .audit import Audit, Verdict
from .classifier import Matrix, closest_first

_LEAST_DOUBT = 0.06  # A model's mean doubt, from which on it is worth a sample to see whether it is often wrong.
_LEAST_ERRORS = 0.04  # Less turns up by chance.
_BOAST = 0.1  # What an unsure answer claims beyond its real chance. For `tiny` it is 0.1 to 0.3.
_MOST_TOLERATED = 0.15  # However bad the chat model is, a classifier that differs more has not been confirmed.


def has_doubts(answers: Answers) -> bool:
    """A confidence that is the same for every row says nothing."""
    confidences = answers.confidences[answers.is_answered]
    return len(set(confidences)) > 1 and bool(1 - confidences.mean() > _LEAST_DOUBT)


async def check(chances: Matrix, answers: Answers) -> Verdict | None:
    """None unless the chat model is shown to be often wrong, and its sure answers bear the classifier out."""
    guessed, count = chances.argmax(axis=1), chances.shape[1]
    rare = audit.rare(guessed, count)
    size = audit.size_for(len(guessed))
    is_plain = closest_first(chances).argsort() >= len(guessed) // 2
    for look in range(audit.MOST_AUDITS):  # A sample that leaves it open is made larger.
        rows = np.arange(min(len(guessed), max(size + look * size // 2, audit.SEARCHING_ROWS if rare else 0)))
        await answers.ask(rows)
        sample = answers.audit(rows, guessed)
        errors = _chat_errors(sample, count)
        tolerance, sure = min(_MOST_TOLERATED, audit.TOLERANCE + errors), sample.of(sample.is_sure)
        share = float(answers.is_unasked.mean())
        is_weak = errors >= _LEAST_ERRORS and _errs_on(answers.audit(rows[is_plain[rows]], guessed), sample)
        if is_weak and sure.passes(share, tolerance) and _is_a_match(sample.of(~sample.is_sure), count):
            break
    else:
        return None

    disputed = [label for label in range(count) if sure.given(label).at_most < 1 - tolerance]
    await answers.ask(np.flatnonzero(np.isin(guessed, [*disputed, *_hiding(sure, rare)])))
    is_overruled = answers.is_answered & (answers.confidences < audit.SURE) & (answers.said != guessed)
    return Verdict(chances, answers.is_unasked | is_overruled, sure.agreement)


def _chat_errors(sample: Audit, count: int) -> float:
    """The share of rows that the chat model is shown to get wrong.

    A classifier that differs from unsure answers far more than from sure ones has found the model's mistakes. That is
    believed no further than the model's own doubt goes. A label that the classifier cannot see at all proves nothing.
    """
    sample = sample.of(~np.isin(sample.said, [label for label in range(count) if sample.swallows(label)]))
    if sample.is_sure.all():
        return 0
    excess = sample.of(sample.is_sure).agreement.rate - sample.of(~sample.is_sure).agreement.at_most
    return min(excess * float(np.mean(~sample.is_sure)), float(np.mean(1 - sample.confidences)))


def _errs_on(plain: Audit, sample: Audit) -> bool:
    """`plain` is the half of the rows that the classifier is surest of, and hardly ever gets wrong.

    A weak model differs from it on those too: beyond doubt, or at least half as often as on all rows. A good one
    differs on the close calls, where it may well be right, and must not be overruled.
    """
    is_proven = 1 - plain.agreement.at_most >= _LEAST_ERRORS
    return is_proven or 1 - plain.agreement.rate >= max(_LEAST_ERRORS, (1 - sample.agreement.rate) / 2)


def _is_a_match(unsure: Audit, count: int) -> bool:
    """Whether the classifier agrees as often as a second judge would that was as good as the model.

    Sure answers are for easy rows. A classifier that gets only those right must not overrule the model on the others.
    """
    skill = float(unsure.confidences.mean()) - _BOAST
    return unsure.agreement.at_most >= skill**2 + (1 - skill) ** 2 / (count - 1)


def _hiding(sure: Audit, rare: list[int]) -> set[int]:
    """The labels that the classifier gave to rows of a rare one."""
    return {int(label) for label in sure.guessed[np.isin(sure.said, rare) & (sure.said != sure.guessed)]}
