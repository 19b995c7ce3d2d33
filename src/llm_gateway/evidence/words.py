"""Scores passages by the question's words, with BM25."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import bm25s  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray

from ..documents.passages import Kind
from ..progress import Progress
from . import clean
from .citations import Span
from .passages import Candidate
from .terms import Terms
from .weights import Relevance

logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets itself to DEBUG.


class Words:
    def __init__(self, candidates: Sequence[Candidate], terms: Terms, progress: Progress, *, with_times: bool) -> None:
        self._terms, self._with_times = terms, with_times
        other = len(terms)  # An index is built for one question, so all other words can be one.
        in_label = cache(lambda label: terms.found_in(label)[0])
        documents = []
        self.held: list[frozenset[int]] = []
        """The terms in each passage's own text."""
        for index, each in enumerate(candidates):
            if index % 1000 == 0:
                progress.count("ranking", index, len(candidates))
            found, length = terms.found_in(self._searched(each.text, each.kind))
            self.held.append(frozenset(found))
            labels = [term for label in (each.file.name, *each.passage.title) for term in in_label(label)]
            documents.append(found + labels + [other] * max(1, length - len(found)))
        counts = Counter(term for document in documents for term in set(document))
        self._rarity = [math.log(1 + (len(documents) - counts[t] + 0.5) / (counts[t] + 0.5)) for t in range(other)]
        self.scores: NDArray[np.float64] = np.zeros(len(documents))
        """1 for the best."""
        if counts.keys() - {other}:
            index_ = bm25s.BM25(k1=Relevance.SATURATION, b=Relevance.LENGTH)
            vocabulary = {str(term): term for term in range(other + 1)}
            index_.index((documents, vocabulary), create_empty_token=False, show_progress=False)
            scores = index_.get_scores_from_ids(list(range(other)))
            self.scores += scores / scores.max()
        share = cache(self.share)
        self.shares = np.array([share(held) for held in self.held])
        """How much of the question each passage's own text has."""
        unique = frozenset(term for term in range(other) if counts[term] == 1)
        self.has_unique = np.array([not unique.isdisjoint(held) for held in self.held])
        """Whether each passage has a term that no other has."""

    def share(self, terms: frozenset[int]) -> float:
        """Of the question, with rare words counting most."""
        return sum(self._rarity[term] for term in terms) / sum(self._rarity) if terms else 0

    def matching(self, index: int, candidate: Candidate) -> list[Span]:
        """The lines that have the rarest of the passage's terms."""
        if not self.held[index]:
            return []
        rarest = max(sorted(self.held[index]), key=self._rarity.__getitem__)
        lines = candidate.lines()
        if lines[1:]:
            lines = [
                each for each in lines if rarest in self._terms.found_in(self._searched(each.text, candidate.kind))[0]
            ]
        root = self._terms.roots[rarest]
        return [line._replace(focus=max(0, clean.folded(line.text).find(root))) for line in lines]

    def _searched(self, text: str, kind: Kind) -> str:
        return clean.bare(text) if kind is Kind.LOG and not self._with_times else text
