"""Logistic regression on embeddings. Pure, and in numpy, since scikit-learn takes longer to import than this to fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

_PENALTY = 0.02  # On the squared weights, against a loss that is summed over the rows.
_STEPS = 40
_NEIGHBOURS = 10  # With the row itself.
_LINKS = 6  # The nearest of those. More would join the topics of a few hundred rows.
_TRUST = 0.9  # In a row's links, against its own probabilities.
_HOPS = 25
_SURER = 0.8  # The share of each label's rows that the classifier teaches itself from.
_ROWS_AT_ONCE = 64  # Of the table of all pairs, which is too big to hold.


@dataclass(frozen=True)
class Known:
    """Texts whose labels are taken as right."""

    vectors: Matrix
    labels: Indices

    def __add__(self, other: "Known") -> "Known":
        return Known(np.concatenate([self.vectors, other.vectors]), np.concatenate([self.labels, other.labels]))


def nearest(vectors: Matrix, rows: Matrix) -> Indices:
    """For each vector, the `rows` that are most like it. The very nearest come last."""
    found = np.empty((len(vectors), _NEIGHBOURS), np.intp)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        likeness = vectors[start : start + _ROWS_AT_ONCE] @ rows.T
        found[start : start + _ROWS_AT_ONCE] = np.argpartition(likeness, [-_NEIGHBOURS, -_LINKS])[:, -_NEIGHBOURS:]
    return found


def smoothed(vectors: Matrix, neighbours: Indices) -> Matrix:
    """Each vector drawn towards its neighbours, so that what is learnt of one row spreads to those like it."""
    moved = vectors * _NEIGHBOURS
    for column in neighbours.T:
        moved += vectors[column]
    moved /= np.linalg.norm(moved, axis=1, keepdims=True)
    return moved


def untaught(rows: Matrix, known: Known, count: int, neighbours: Indices) -> Matrix:
    """Each row's probabilities, from a few known texts and from how the rows cluster: one round of self-training."""
    chances = _spread(probabilities(rows, fit(known, count)), neighbours)
    order = closest_first(chances)[::-1]
    guessed = chances.argmax(axis=1)
    by_label = (order[guessed[order] == label] for label in range(count))
    surer = np.concatenate([each[: int(_SURER * len(each))] for each in by_label])
    return _spread(probabilities(rows, fit(known + Known(rows[surer], guessed[surer]), count)), neighbours)


def _spread(chances: Matrix, neighbours: Indices) -> Matrix:
    """Label spreading (Zhou and others, 2003): each row leans to the rows that it is linked with, in either way."""
    links = neighbours[:, -_LINKS:]
    degrees = (_LINKS + np.bincount(links.ravel(), minlength=len(links))).astype(np.float32)[:, None]
    spread = chances
    for _ in range(_HOPS):
        total = np.zeros_like(chances)
        for column in links.T:
            total += spread[column]
            np.add.at(total, column, spread)
        spread = _TRUST * total / degrees + (1 - _TRUST) * chances
    return spread


def fit(known: Known, count: int) -> Matrix:
    """The weights for `count` labels, by Nesterov's method under Böhning's bound on the curvature.

    Every label weighs the same in all, and there is no intercept. So a common label does not swallow a rare one, and
    a row that is like none of these is a close call.
    """
    vectors, labels = known.vectors, known.labels
    shares = (len(labels) / count / np.bincount(labels)[labels]).astype(np.float32)
    weighted = vectors.T * shares
    wanted = np.eye(count, dtype=np.float32)[labels]
    step = np.linalg.inv(weighted @ vectors / 2 + _PENALTY * np.eye(vectors.shape[1], dtype=np.float32))
    weights = ahead = np.zeros((vectors.shape[1], count), np.float32)
    for number in range(_STEPS):
        slope = weighted @ (probabilities(vectors, ahead) - wanted) + _PENALTY * ahead
        before, weights = weights, ahead - step @ slope
        ahead = weights + number / (number + 3) * (weights - before)
    return weights


def probabilities(vectors: Matrix, weights: Matrix) -> Matrix:
    scores = vectors @ weights
    odds: Matrix = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def closest_first(chances: Matrix) -> Indices:
    """The rows, by how little the likeliest label leads the next."""
    second, first = np.partition(chances, -2)[:, -2:].T
    return np.argsort(first - second, kind="stable")
