"""Which rows of a block the classifier decides."""

import asyncio
from dataclasses import dataclass

import numpy as np

from . import checking, classifier, teaching
from .answers import Answers, Ask, Choice
from .audit import Agreement
from .classifier import Known, Matrix

_FIRST_ROWS = 32


@dataclass(frozen=True)
class Ruling:
    choices: dict[int, Choice]
    """The classifier's, by row. Every other row is the chat model's."""
    agreement: Agreement
    learnt: Known


async def rule(rows: Matrix, known: Known, count: int, ask: Ask) -> Ruling | None:
    """None if the classifier cannot be shown to do as well. `rows` are in random order, and `known` has every label."""
    vectors = np.concatenate([rows, known.vectors])
    nearest = await asyncio.to_thread(classifier.nearest, vectors, rows)
    features = classifier.smoothed(vectors, nearest)
    ours, given = features[: len(rows)], Known(features[len(rows) :], known.labels)
    answers = Answers(len(rows), ask)
    await answers.ask(np.arange(_FIRST_ROWS))

    verdict, is_learnt = None, np.zeros(len(rows), np.bool_)
    if checking.has_doubts(answers):
        chances = await asyncio.to_thread(classifier.untaught, ours, given, count, nearest[: len(rows)])
        verdict = await checking.check(chances, answers)
    if not verdict:
        verdict = await teaching.teach(ours, given, count, answers)
        is_learnt = answers.is_answered
    if not verdict:
        return None
    choices = {
        int(row): (int(verdict.chances[row].argmax()), float(verdict.chances[row].max()))
        for row in np.flatnonzero(verdict.is_decided)
    }
    return Ruling(choices, verdict.agreement, Known(rows[is_learnt], answers.said[is_learnt]))
