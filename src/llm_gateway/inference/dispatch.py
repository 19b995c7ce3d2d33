"""Runs one request: lease, post, release, and one retry after a crash."""

import re
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import httpx

from llm_gateway_supervisor import client
from llm_gateway_supervisor.errors import LeaseLostError
from llm_gateway_supervisor.protocol import Acquire

from ..engine import launch
from ..errors import BrokenReplyError, PromptTooLongError, RequestFailedError
from ..files.masking.known import Known
from ..models.model import LocalModel, Model, RemoteModel
from ..settings import Settings
from . import chat, refusals
from .completion import TOKENS_PER_MESSAGE, Listener, Reply, Request
from .remote import Remote

T = TypeVar("T")

MAX_PROMPT_BYTES = 4 * 1024 * 1024
MIN_ANSWER_TOKENS = 256

_TEMPLATE_TOKENS = 64
_LIKE_A_TOKEN = re.compile(r"[A-Za-z]{1,5}|\S|\s{2,}")


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.remote = Remote()
        self._secrets = Known()

    def withholding(self, secrets: Known) -> "Dispatcher":
        """For a job whose files have secrets that one request would not give away, such as a row without its header."""
        if not secrets:
            return self
        dispatcher = copy(self)
        dispatcher._secrets = secrets
        return dispatcher

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        return chat.local_client()

    async def load(self, model: Model, listener: Listener) -> str | None:
        """Returns why it will be slow, if it is not wholly on the GPU."""
        if isinstance(model, RemoteModel):
            await self.remote.check(model)
            return None
        wanted = Acquire(await launch.plan(self._settings, model))
        async with client.lease(self._settings.daemon, wanted, listener.on_note) as lease:
            return lease.grant.slowed

    async def complete(self, model: Model, request: Request, listener: Listener) -> Reply:
        if request.size > MAX_PROMPT_BYTES:
            raise too_many_bytes()
        if isinstance(model, RemoteModel):
            return await self.remote.complete(model, request, listener, self._secrets)
        bound = _most_tokens(request)

        async def work(server: chat.Server) -> Reply:
            sized = (
                await _fit(server, request, model.context) if bound > model.context or request.prompt_limit else request
            )
            return await chat.complete(server, sized, listener)

        return await self.run(model, bound, work, listener, bulk=request.bulk)

    async def count(self, model: Model, request: Request, listener: Listener) -> int:
        """The prompt's tokens. For a URL model it is an estimate, on the high side."""
        if request.size > MAX_PROMPT_BYTES:
            raise too_many_bytes()
        if isinstance(model, RemoteModel):
            return _TEMPLATE_TOKENS + sum(len(_LIKE_A_TOKEN.findall(each.content)) for each in request.messages)
        return await self.run(model, 0, lambda server: _count(server, request), listener, bulk=request.bulk)

    async def run(
        self,
        model: LocalModel,
        tokens: int,
        work: Callable[[chat.Server], Awaitable[T]],
        listener: Listener,
        *,
        bulk: bool,
    ) -> T:
        """Do `work` under a lease on one slot and that many tokens, and once more if the sidecar fails it."""
        wanted = Acquire(await launch.plan(self._settings, model), tokens, bulk)

        async def attempt(wanted: Acquire) -> T:
            async with client.lease(self._settings.daemon, wanted, listener.on_note) as lease:
                grant = lease.grant
                server = chat.Server(
                    self._http,
                    f"{grant.url}/v1",
                    grant.key,
                    grant.spawn,
                    model.sampling,
                    on_event=lease.advance,
                    slowed=grant.slowed,
                )
                try:
                    return await work(server)
                except BrokenReplyError as error:
                    await lease.fail(str(error), unreachable=isinstance(error.__cause__, httpx.ConnectError))

        try:
            return await attempt(wanted)
        except LeaseLostError:
            listener.on_restart()
        try:
            # The retry runs alone: if a neighbour caused the crash, it must not do so to us again.
            return await attempt(replace(wanted, tokens=model.context))
        except LeaseLostError as error:
            raise RequestFailedError(
                f"{model.name} failed twice on this request. Try again, or run `llm-gateway doctor`. {error}"
            ) from error


def too_many_bytes() -> PromptTooLongError:
    return PromptTooLongError.because(f"the limit is {MAX_PROMPT_BYTES} bytes", "Shorten it.")


def _most_tokens(request: Request) -> int:
    """A free upper bound on prompt and answer together: no token is shorter than a byte."""
    prompt = request.prompt_tokens or request.size + _TEMPLATE_TOKENS + TOKENS_PER_MESSAGE * len(request.messages)
    return prompt + request.max_tokens


async def _count(server: chat.Server, request: Request) -> int:
    return len(await chat.tokenize(server, await chat.render(server, request), is_start=True))


async def _fit(server: chat.Server, request: Request, context: int) -> Request:
    """Lower `max_tokens` to what the prompt leaves of the context."""
    prompt_tokens = await _count(server, request)
    if request.prompt_limit and prompt_tokens > request.prompt_limit:
        raise refusals.too_long(prompt_tokens, request.prompt_limit)
    left = context - prompt_tokens - 1
    if left < min(request.max_tokens, MIN_ANSWER_TOKENS):
        raise refusals.too_long(prompt_tokens, context)
    return replace(request, max_tokens=min(request.max_tokens, left))
