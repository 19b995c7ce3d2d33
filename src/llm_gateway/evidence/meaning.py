"""Scores texts by how close they are to the question in meaning. Time goes by the text embedded, so it is rationed."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..documents.passages import Kind
from ..inference.embeddings import Embedder
from ..progress import Progress
from . import clean
from .citations import Span
from .passages import Candidate
from .terms import words_of

PASSAGES = 200
"""How many are embedded for a question."""
SENTENCE_CHARS = 250_000
"""Up to this much distinct text, every sentence can be."""

_TOKENS = 128
_AT_ONCE = 256
_MOST_RECENT = 16_000  # About 30 MB.

_recent: dict[str, NDArray[np.float32]] = {}
"""Claude often asks several questions of the same files, and embedding them is most of the time."""


class Sentence(NamedTuple):
    closeness: float
    passage: int
    """Its index among the candidates."""
    span: Span


class Meaning:
    def __init__(self, embedder: Embedder, question: str, progress: Progress) -> None:
        self._embedder, self._progress = embedder, progress
        self._question = embedder.embed([question])[0]

    def of_passages(self, candidates: Sequence[Candidate]) -> NDArray[np.float32]:
        return self._closeness(list(map(_gist, candidates)))

    def of_sentences(self, candidates: Sequence[Candidate]) -> list[Sentence] | None:
        """Each distinct one. None if there is too much text."""
        distinct: dict[str, tuple[str, int, Span]] = {}
        shapes: set[str] = set()
        size = 0
        for index, each in enumerate(candidates):
            if (shape := each.shape) in shapes:
                continue
            shapes.add(shape)
            for span in each.sentences():
                text = span.text.strip() if each.kind is Kind.PROSE else _spoken(clean.bare(span.text))
                if " " in text and (key := clean.shape(text)) not in distinct:
                    distinct[key] = text, index, span
                    if (size := size + len(text)) > SENTENCE_CHARS:
                        return None
        closeness = self._closeness([text for text, _, _ in distinct.values()])
        pairs = zip(closeness.tolist(), distinct.values(), strict=True)
        return [Sentence(near, index, span) for near, (_, index, span) in pairs]

    def _closeness(self, texts: Sequence[str]) -> NDArray[np.float32]:
        cosines = np.empty(len(texts), np.float32)
        for start in range(0, len(texts), _AT_ONCE):
            self._progress.count("comparing", start, len(texts))
            cosines[start : start + _AT_ONCE] = self._vectors(texts[start : start + _AT_ONCE]) @ self._question
        return cosines

    def _vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        found = {text: vector for text in texts if (vector := _recent.get(text)) is not None}
        new = [text for text in dict.fromkeys(texts) if text not in found]
        found.update(zip(new, self._embedder.embed(new, max_tokens=_TOKENS), strict=True))
        if len(_recent) > _MOST_RECENT:
            _recent.clear()
        _recent.update(found)
        return np.array([found[text] for text in texts])


def _gist(candidate: Candidate) -> str:
    title = " ".join(candidate.passage.title[-2:])
    if candidate.kind is Kind.PROSE:
        return f"{title} {candidate.text}"
    module = PurePath(candidate.file.name).stem if candidate.kind is Kind.CODE else ""
    return _spoken(f"{module} {title} {clean.bare(candidate.text)}")


def _spoken(text: str) -> str:
    """The model learned from sentences. Punctuation and numbers would take most of its time, and tell it little."""
    return " ".join(word for word in words_of(text) if len(word) > 1 and not word.isdigit())
