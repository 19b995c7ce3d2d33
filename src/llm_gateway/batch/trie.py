"""Finds the likeliest label among token sequences that may share a start, with as few questions as will do."""

import heapq
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Node:
    path: Tokens
    """Every token up to where the labels below part ways."""
    labels: tuple[int, ...]
    children: tuple["Node", ...] = ()

    @property
    def next_tokens(self) -> list[int]:
        return [child.path[len(self.path)] for child in self.children]


def build(sequences: Sequence[Tokens], labels: Sequence[int] | None = None) -> Node:
    """No sequence may be the start of another. A closing mark on each sees to that."""
    labels = tuple(range(len(sequences)) if labels is None else labels)
    first = sequences[labels[0]]
    if len(labels) == 1:
        return Node(first, labels)
    depth = next(n for n in range(len(first)) if any(sequences[label][n] != first[n] for label in labels))
    groups: dict[int, list[int]] = {}
    for label in labels:
        groups.setdefault(sequences[label][depth], []).append(label)
    return Node(first[:depth], labels, tuple(build(sequences, group) for group in groups.values()))


async def likeliest(root: Node, scores: Callable[[Node], Awaitable[Sequence[float]]]) -> tuple[int, float]:
    """A label and its probability. `scores` gives a node's children's log-odds, and is what costs time.

    A branch is as likely as all its labels together, so once a single label leads, no other can overtake it.
    """
    frontier = [(-0.0, root.labels, root)]
    while True:
        cost, _, node = heapq.heappop(frontier)
        if not node.children:
            return node.labels[0], math.exp(-cost)
        for child, score in zip(node.children, normalised(await scores(node)), strict=True):
            heapq.heappush(frontier, (cost - score, child.labels, child))


def normalised(scores: Sequence[float]) -> list[float]:
    best = max(scores)
    total = best + math.log(sum(math.exp(score - best) for score in scores))
    return [score - total for score in scores]
