"""Logistic regression on embeddings. Pure, and in numpy, since scikit-learn takes longer to import than this to fit."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Indices = NDArray[np.intp]

_PENALTY = 0.02  # On the squared weights, against a loss that is summed over the rows.
_STEPS = 40
_NEIGHBOURS = 10
_ROWS_AT_ONCE = 64  # Of the table of all pairs, which is too big to hold.


def smoothed(vectors: Matrix, rows: Matrix) -> Matrix:
    """Each vector drawn towards its nearest `rows`, so that what is learnt of one row spreads to those like it."""
    moved = np.empty_like(vectors)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        part = vectors[start : start + _ROWS_AT_ONCE]
        nearest = np.argpartition(part @ rows.T, -_NEIGHBOURS)[:, -_NEIGHBOURS:]
        total = part + rows[nearest].mean(axis=1)
        moved[start : start + _ROWS_AT_ONCE] = total / np.linalg.norm(total, axis=1, keepdims=True)
    return moved


def fit(vectors: Matrix, labels: Indices, count: int) -> Matrix:
    """The weights for `count` labels, by Nesterov's method under Böhning's bound on the curvature.

    Every label weighs the same in all, and there is no intercept. So a common label does not swallow a rare one, and
    a row that is like none of these is a close call.
    """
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
