"""Whether the classifier may decide the rows of a block that have no answer."""

import asyncio
from dataclasses import dataclass

import numpy as np

from . import checking, classifier, teaching
from .answers import Answers, Ask
from .classifier import Known, Matrix
from .verdict import Refusal, Verdict


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    is_imitation: bool
    answers: Answers


async def rule(rows: Matrix, known: Known, count: int, ask: Ask, *, is_weak: bool) -> Ruling | Refusal:
    """`rows` are in random order, and `known` has every label. `is_weak` is what the catalog says of the chat model."""
    vectors = np.concatenate([rows, known.vectors])
    nearest = await asyncio.to_thread(classifier.nearest, vectors, rows)
    features = classifier.smoothed(vectors, nearest)
    ours, given = features[: len(rows)], Known(features[len(rows) :], known.labels)
    answers = Answers(len(rows), ask)

    if is_weak:
        chances = await asyncio.to_thread(classifier.untaught, ours, given, count, nearest[: len(rows)])
        if checked := await checking.check(chances, answers):
            return Ruling(checked, is_imitation=False, answers=answers)
    taught = await teaching.teach(ours, given, count, answers)
    return taught if isinstance(taught, Refusal) else Ruling(taught, is_imitation=True, answers=answers)
