"""The next token's probabilities, from llama-server's own `/completion`."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..errors import BrokenReplyError, RequestFailedError
from ..ledger.usage import Usage
from ..models.model import LocalModel
from . import chat
from .completion import Listener
from .dispatch import Dispatcher

Logprobs = dict[int, float]

_TURNS_TO_GATHER = 3


@dataclass(frozen=True)
class Prompt:
    text: str
    tokens: Sequence[int]
    """They follow the text."""
    bound: int
    """On the whole prompt's size, in tokens."""
    most: int
    """How many of the likeliest tokens to list."""


class Scorer:
    """Prompts that are asked for together go in one request, which the engine reads as one batch."""

    def __init__(self, dispatcher: Dispatcher, model: LocalModel, on_usage: Callable[[Usage], None]) -> None:
        self._dispatcher, self._model, self._on_usage = dispatcher, model, on_usage
        self._open: tuple[list[Prompt], asyncio.Task[list[Logprobs]]] | None = None

    async def next_token(self, prompt: Prompt) -> Logprobs:
        """Before any sampling. A reply's first token is never a speculated one, which would have none."""
        if self._open is None or sum(each.bound for each in (*self._open[0], prompt)) > self._model.context:
            group: list[Prompt] = []
            self._open = group, asyncio.create_task(self._send(group))
        group, sending = self._open
        group.append(prompt)
        index = len(group) - 1
        try:
            return (await sending)[index]
        except RequestFailedError:
            if len(group) == 1:
                raise
        return (await self._send([prompt]))[0]  # One prompt that crashes the engine must not take the others along.

    async def _send(self, group: list[Prompt]) -> list[Logprobs]:
        for _ in range(_TURNS_TO_GATHER):  # Those who were served together come back within a few turns of the loop.
            await asyncio.sleep(0)
        if self._open and self._open[0] is group:
            self._open = None
        # Slots are handed out in this order. A prompt that goes on from an earlier one must get the slot that holds it.
        order = sorted(range(len(group)), key=lambda index: -len(group[index].tokens))
        body = {
            "prompt": [[group[index].text, *group[index].tokens] for index in order],
            "n_predict": 1,
            "n_probs": max(prompt.most for prompt in group),
            "temperature": 0,
            # Else the likeliest token could be part of a character, and the engine would report nothing.
            "logit_bias": [[group[0].tokens[0], 100]],
            "response_fields": ["index", "model", "completion_probabilities", "timings"],
        }

        async def work(server: chat.Server) -> list[Logprobs]:
            replies = await chat.post(server, "/completion", body)
            replies = sorted(replies, key=lambda each: order[each["index"]]) if isinstance(replies, list) else [replies]
            usable = [r for r in replies if r.get("model") == server.model and r.get("completion_probabilities")]
            if len(usable) != len(group):
                raise BrokenReplyError("The reply has no token probabilities from our model.")
            for reply in usable:
                self._on_usage(chat.usage_of(reply["timings"]))
            listings = [reply["completion_probabilities"][0]["top_logprobs"] for reply in usable]
            return [
                {each["id"]: each["logprob"] for each in listed if each["logprob"] is not None} for listed in listings
            ]

        return await self._dispatcher.run(
            self._model, sum(prompt.bound for prompt in group), work, Listener(), bulk=True
        )
