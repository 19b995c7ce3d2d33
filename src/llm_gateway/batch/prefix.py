"""Keeps the engine from reading the start that all rows' prompts share again for every row.

A model with a sliding window or a recurrent state cannot step back to the end of that prefix, unless the engine
has a checkpoint there. The engine makes one a few tokens before the end of each prompt. So each slot is sent a
prompt that ends just that far after the prefix. A checkpoint can be lost, and on newer engines it slips back by a
token with each use, so this is done again whenever the tokens read in vain have come to about what it costs.
"""

from ..inference import chat
from ..inference.completion import Listener
from ..inference.dispatch import Dispatcher
from ..ledger.usage import Usage
from ..models.model import LocalModel, Model

_CHECKPOINT_OFFSET = 4
_FILLER = 0  # Any token will do.
_CHECKPOINT_COST = 64  # One request, and a copy of the slot's state, in tokens read.
_SLACK = 2  # A row's start can merge with the prefix's last token.
_TELLING_REQUESTS = 12  # The first request of each slot has to read the prefix, so fewer prove nothing.


class Prefix:
    """It stays empty for a URL model, whose cache is its server's business."""

    def __init__(self, dispatcher: Dispatcher, model: Model, total: Usage) -> None:
        self._dispatcher, self._model, self._total = dispatcher, model, total
        self.text = ""
        self.tokens = 0
        self._requests = self._misses = self._wasted = 0
        self._patience = 1

    @property
    def is_reread(self) -> bool:
        """For most rows, in spite of all."""
        return self._requests >= _TELLING_REQUESTS and self._misses > self._requests / 2

    async def set(self, server: chat.Server, text: str) -> None:
        self.text, self.tokens = text, len(await chat.tokenize(server, text, is_start=True))
        self._wasted = -self._model.slots * self.tokens  # Each slot has to read it once.

    def count(self, usage: Usage) -> None:
        """Adds a row's tokens to the total, and notes whether it missed the prefix."""
        self._total.add(usage)
        self._requests += 1
        self._misses += usage.cached_tokens < self.tokens // 2
        if (reread := self.tokens - usage.cached_tokens) > _SLACK:
            self._wasted += reread
        else:
            self._patience = 1

    async def keep(self) -> None:
        cost = _CHECKPOINT_COST * self._model.slots
        if self._wasted > cost * self._patience and isinstance(self._model, LocalModel):
            self._wasted = 0
            self._patience *= 2  # Where checkpoints don't help, they cost less and less.
            await self._dispatcher.run(self._model, self._model.context, self._checkpoint, Listener(), bulk=True)

    async def _checkpoint(self, server: chat.Server) -> None:
        prompt = [self.text, *[_FILLER] * _CHECKPOINT_OFFSET]
        for slot in range(self._model.slots):
            await chat.post(server, "/completion", {"prompt": prompt, "n_predict": 1, "id_slot": slot})
