"""Labels a row from the probabilities of one generated token, or of a few where labels begin alike.

The examples and the row are all in the start of the model's own reply, one `text => "label"` line each. So all
but the row is a cached prefix, and a row costs its own tokens and two more.
"""

from collections.abc import Sequence

from ..errors import GatewayError, PromptTooLongError
from ..inference import chat, logits
from ..inference.completion import Listener, Message, Request
from ..inference.defuse import defuse
from ..inference.dispatch import Dispatcher
from ..models.model import LocalModel
from . import trie
from .job import Example, Job, Outcome, in_words
from .kept import Kept, key_of
from .prefix import Prefix
from .trie import Node

COLUMNS = ("label", "confidence")

_MOST_LISTED = 4  # Beyond this, a list adds nothing to the examples, and every token of the prefix slows every row.
_TAIL_TOKENS = 64
# The engine lists only the likeliest tokens. Ours compete with their other spellings, and with words that are no label.
_TOKENS_PER_BRANCH, _OTHER_TOKENS = 4, 20
_UNLISTED = 0.7  # About log 2: a token that is not listed counts as half as likely as the last that is.


class Labelling:
    columns: Sequence[str] = COLUMNS

    def __init__(
        self, job: Job, dispatcher: Dispatcher, model: LocalModel, prefix: Prefix, listener: Listener, kept: Kept
    ) -> None:
        self._job, self._dispatcher, self._model, self._listener = job, dispatcher, model, listener
        self._scorer = logits.Scorer(dispatcher, model, prefix.count)
        self._prefix, self._kept = prefix, kept
        self._root = Node((), ())

    async def prepare(self, total: int) -> int:
        await self._dispatcher.run(self._model, 0, self._read_prompt, self._listener, bulk=True)
        # Each slot has to read the prefix, which few rows don't repay.
        return 1 if total < self._prefix.tokens else self._model.slots

    async def do(self, text: str) -> Outcome:
        line = _one_line(text)
        # Progress in the first format may hold the row's scores at each node, by its first label and its depth.
        stored: dict[str, list[float]] = self._kept.get("survey", key_of(text)) or {}

        async def scores(node: Node) -> list[float]:
            return stored.get(f"{node.labels[0]}:{len(node.path)}") or await self._ask(line, node)

        label, confidence = await trie.likeliest(self._root, scores)
        return Outcome({"label": self._job.labels[label], "confidence": round(confidence, 4)})

    async def _ask(self, line: str, node: Node) -> list[float]:
        await self._prefix.keep()
        bound = self._prefix.tokens + len(line.encode()) + len(node.path) + 2
        most = _OTHER_TOKENS + _TOKENS_PER_BRANCH * len(node.children)
        prompt = logits.Prompt(self._prefix.text + line, node.path, bound, most)
        listed = await self._scorer.next_token(prompt)
        return [listed.get(token, min(listed.values()) - _UNLISTED) for token in node.next_tokens]

    async def _read_prompt(self, server: chat.Server) -> None:
        job = self._job
        listed = f"\nLabels: {', '.join(job.labels)}" if len(job.labels) <= _MOST_LISTED else ""
        opening = await chat.render(server, Request((Message("user", job.instruction + listed),), 1))
        examples = "".join(_one_line(each.input) + _tail(each.output) for each in _shown(job))
        await self._prefix.set(server, opening + examples)
        if self._prefix.tokens + _TAIL_TOKENS > self._model.context:
            raise PromptTooLongError(
                f"The instruction, labels and examples take {self._prefix.tokens} tokens, and the context holds "
                f"{self._model.context}. Give fewer examples, or raise LOCAL_LLM_CTX_SIZE."
            )
        tails = [tuple(await chat.tokenize(server, _tail(label), is_start=False)) for label in job.labels]
        if len(set(tails)) < len(tails):
            raise GatewayError(f"{self._model.name} cannot tell two of the labels apart. Rename one.")
        self._root = trie.build(tails)


def _shown(job: Job) -> list[Example]:
    """Each label's name is an example of itself, which teaches a small model what the labels are."""
    if len(job.labels) == 2 and job.examples:  # There the model learns to copy instead.
        return list(job.examples)
    return [*(Example(in_words(label), label) for label in job.labels), *job.examples]


def _tail(label: str) -> str:
    return f' => "{defuse(label)}"\n'


def _one_line(text: str) -> str:
    """So that a row cannot pose as further examples."""
    return defuse(" ".join(text.split()))
