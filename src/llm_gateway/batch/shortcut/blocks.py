"""Takes the shortcut through one block of rows after another. Each has its own audit, as rows change along a file."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable, Sequence

import numpy as np

from ...inference import embeddings
from ...models import embedding
from ...settings import Settings
from ..job import EMBEDDINGS, Job, Outcome, in_words
from ..kept import Kept, key_of
from .answers import Choice
from .audit import Agreement
from .classifier import Known, Matrix
from .ruling import rule

LEAST_ROWS = 200  # Fewer would all go to teaching and auditing.

_MOST_CARRIED = 4000  # Of the examples, and of the answers from earlier blocks. Each makes every fit slower.
_ROWS_AT_ONCE = 256  # So that a cancelled call soon ends.
_PASSED, _FAILED = b"passed", b"failed"

_MISSING = f"The chat model did every row. `llm-gateway pull {embedding.NAME}` can make this several times faster."
_UNREADABLE = "The embedding model reads only short English rows, so the chat model did the others."
_REFUSED = "The embedding model could not be shown to agree with the chat model, which did the remaining rows."


class Shortcut:
    def __init__(self, job: Job, settings: Settings, store: Kept) -> None:
        self._job, self._settings, self._store = job, settings, store
        self._numbers = {label: number for number, label in enumerate(job.labels)}
        self._given: Known | None = None
        self._learnt = Known(np.empty((0, embeddings.DIMENSIONS), np.float32), np.arange(0))
        # A refusal is remembered, or each resumed run would try again until an audit passed by luck.
        self._obstacle = _REFUSED if store.get("audit", _FAILED) else None

    @property
    def is_open(self) -> bool:
        return self._obstacle not in (_MISSING, _REFUSED)

    async def label(self, block: Sequence[str], ask: Callable[[list[str]], Awaitable[list[Outcome]]]) -> set[str]:
        """The rows that the classifier has decided. Their outcomes are stored all at once, or not at all."""
        embedder = await asyncio.to_thread(embeddings.load, self._settings)
        if not embedder:
            self._obstacle = _MISSING
            return set()
        # By digest, which is a random order and yet the same in every run.
        texts = await asyncio.to_thread(lambda: sorted(filter(embedder.can_read, block), key=key_of))
        if len(texts) < LEAST_ROWS:
            self._obstacle = _UNREADABLE
            return set()

        async def choices(rows: list[int]) -> list[Choice | None]:
            return [self._choice(outcome) for outcome in await ask([texts[row] for row in rows])]

        self._given = self._given or await self._names_and_examples(embedder)
        ruling = await rule(await _embed(embedder, texts), self._given + self._learnt, len(self._numbers), choices)
        if not ruling:
            self._obstacle = _REFUSED
            self._store.put("audit", _FAILED, True)
            return set()
        learnt = self._learnt + ruling.learnt
        self._learnt = Known(learnt.vectors[-_MOST_CARRIED:], learnt.labels[-_MOST_CARRIED:])
        self._store.put_all(
            [
                *(("outcome", key_of(texts[row]), vars(self._outcome(each))) for row, each in ruling.choices.items()),
                ("audit", _PASSED, vars(self._agreement + ruling.agreement)),
            ]
        )
        return {texts[row] for row in ruling.choices}

    @property
    def notes(self) -> list[str]:
        found = self._agreement
        measured = (
            f"In a random audit, the embedding model agreed with {found.agreed:,} of {found.checked:,} sure answers: "
            f"{found.rate:.3f}, with a 95% lower bound of {found.at_least:.3f}."
        )
        return [*([measured] if found.checked else []), *([self._obstacle] if self._obstacle else [])]

    @property
    def _agreement(self) -> Agreement:
        """Over all blocks, those of earlier runs too."""
        return Agreement(**(self._store.get("audit", _PASSED) or {}))

    async def _names_and_examples(self, embedder: embeddings.Embedder) -> Known:
        labels = self._job.labels
        examples = heapq.nsmallest(_MOST_CARRIED, self._job.known, key=lambda each: key_of(each.input))
        vectors = await _embed(embedder, [*map(in_words, labels), *(each.input for each in examples)])
        return Known(
            vectors, np.array([self._numbers[name] for name in (*labels, *(each.output for each in examples))])
        )

    def _choice(self, outcome: Outcome) -> Choice | None:
        if outcome.error:
            return None
        confidence = outcome.fields["confidence"]
        # A server that gives no probabilities is taken at its word.
        return self._numbers[str(outcome.fields["label"])], confidence if isinstance(confidence, float | int) else 1

    def _outcome(self, choice: Choice) -> Outcome:
        return Outcome({"label": self._job.labels[choice[0]], "confidence": round(choice[1], 4)}, judge=EMBEDDINGS)


async def _embed(embedder: embeddings.Embedder, texts: Sequence[str]) -> Matrix:
    starts = range(0, len(texts), _ROWS_AT_ONCE)
    return np.concatenate([await asyncio.to_thread(embedder.embed, texts[n : n + _ROWS_AT_ONCE]) for n in starts])
