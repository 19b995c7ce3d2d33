"""Takes the shortcut through one block of rows after another. Each has its own audit, as rows change along a file."""

import asyncio
import heapq
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

import numpy as np

from ...inference import embeddings
from ...models import embedding
from ...settings import Settings
from ..job import EMBEDDINGS, Job, Outcome, in_words
from ..kept import Kept, key_of
from .answers import Choice
from .audit import LABEL_TOLERANCE, RISK, TOLERANCE
from .checking import overrules
from .classifier import Known, Matrix
from .ruling import Ruling, rule
from .verdict import Refusal

LEAST_ROWS = 200  # Fewer would all go to teaching and auditing.

_MOST_CARRIED = 4000  # Of the examples, and of the answers from earlier blocks. Each makes every fit slower.
_ROWS_AT_ONCE = 256  # So that a cancelled call soon ends.
_IMITATED, _CHECKED, _REFUSED = b"imitated", b"checked", b"refused"

_MISSING = f"The chat model did every row. `llm-gateway pull {embedding.NAME}` can make this several times faster."
_UNREADABLE = "The embedding model reads only short English rows, so the chat model did the others."
_BOUND = (
    "The classifier (embeddings) matched the chat model on {agreed:,} of {checked:,} random rows, and changed no "
    f"answer. With {1 - RISK:.0%} confidence for each block of rows, at most {TOLERANCE:.0%} of the distinct texts "
    f"differ from every_row, and no label gains or loses over {LABEL_TOLERANCE:.0%}. A rarer kind of row within a "
    "label can still be missed."
)
_NO_BOUND = (
    "This chat model is weaker than the classifier (embeddings), which replaced {overruled:,} of its unsure answers. "
    "They agreed on {agreed:,} of {checked:,} random rows. That is no bound on errors: the classifier never sees the "
    "instruction, and can miss a rule or a rare label. every_row turns it off."
)


class Shortcut:
    def __init__(self, job: Job, settings: Settings, store: Kept, *, is_weak: bool) -> None:
        self._job, self._settings, self._store, self._is_weak = job, settings, store, is_weak
        self._numbers = {label: number for number, label in enumerate(job.labels)}
        self._given: Known | None = None
        self._learnt = Known(np.empty((0, embeddings.DIMENSIONS), np.float32), np.arange(0))
        # A refusal is remembered, or each resumed run would try again until an audit passed by luck.
        self._obstacle: str | None = store.get("audit", _REFUSED)

    @property
    def is_open(self) -> bool:
        return self._obstacle in (None, _UNREADABLE)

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
        vectors, known = await _embed(embedder, texts), self._given + self._learnt
        ruling = await rule(vectors, known, len(self._numbers), choices, is_weak=self._is_weak)
        if isinstance(ruling, Refusal):
            self._obstacle = self._reason(ruling)
            self._store.put("audit", _REFUSED, self._obstacle)
            return set()
        if ruling.is_imitation:
            taught = ruling.answers.is_answered
            learnt = self._learnt + Known(vectors[taught], ruling.answers.said[taught])
            self._learnt = Known(learnt.vectors[-_MOST_CARRIED:], learnt.labels[-_MOST_CARRIED:])
        return self._keep(ruling, texts)

    @property
    def notes(self) -> list[str]:
        """Over all blocks, those of earlier runs too."""
        ways = ((_BOUND, self._store.get("audit", _IMITATED)), (_NO_BOUND, self._store.get("audit", _CHECKED)))
        return [*(note.format(**tally) for note, tally in ways if tally), *filter(None, [self._obstacle])]

    def _keep(self, ruling: Ruling, texts: Sequence[str]) -> set[str]:
        decided, overruled = dict[str, Outcome](), 0
        for text, chances, is_failed in zip(texts, ruling.verdict.chances, ruling.answers.is_failed, strict=True):
            guess = int(chances.argmax()), float(chances.max())
            answer = self._store.get("answer", key_of(text))  # It may be from an interrupted run.
            said = self._choice(Outcome(**answer)) if answer else None
            is_overruled = not ruling.is_imitation and overrules(guess, said)
            if is_overruled or not (answer or is_failed):
                decided[text] = self._outcome(guess)
                overruled += is_overruled
        way = _IMITATED if ruling.is_imitation else _CHECKED
        tally = Counter(self._store.get("audit", way))
        tally.update(agreed=ruling.verdict.agreed, checked=ruling.verdict.checked, overruled=overruled)
        self._store.put_all(
            [*(("outcome", key_of(text), vars(outcome)) for text, outcome in decided.items()), ("audit", way, tally)]
        )
        return set(decided)

    def _reason(self, refusal: Refusal) -> str:
        why = "the classifier could not be shown to match the chat model on enough rows"
        if refusal.rare_label is not None:
            why = f"a sample could miss too many rows of the label {self._job.labels[refusal.rare_label][:40]!r}"
        return f"The shortcut was given up, since {why}. The chat model did the remaining rows."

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
