"""Runs one request: lease, post, release, and one retry after a crash."""

from dataclasses import replace
from functools import cached_property

import httpx

from llm_gateway_supervisor import client
from llm_gateway_supervisor.errors import LeaseLostError
from llm_gateway_supervisor.protocol import Acquire

from . import chat, launch
from .catalog import Model
from .completion import Listener, Reply, Request
from .defuse import defuse
from .errors import BrokenReplyError, GatewayError, PromptTooLongError
from .settings import Settings

MAX_PROMPT_BYTES = 4 * 1024 * 1024
MIN_ANSWER_TOKENS = 256

_TEMPLATE_TOKENS = 64
_TOKENS_PER_MESSAGE = 16


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        return chat.local_client()

    async def load(self, model: Model, listener: Listener) -> bool:
        """Returns whether it is partly on the CPU."""
        wanted = Acquire(await launch.plan(self._settings, model))
        async with client.lease(self._settings.daemon, wanted, listener.on_note) as lease:
            return lease.grant.partly_on_cpu

    async def complete(self, model: Model, request: Request, listener: Listener) -> Reply:
        bound = _most_tokens(request)
        wanted = Acquire(await launch.plan(self._settings, model), bound, request.bulk)
        while True:
            spawn = ""
            try:
                async with client.lease(self._settings.daemon, wanted, listener.on_note) as lease:
                    grant, spawn = lease.grant, lease.grant.spawn
                    server = chat.Server(self._http, grant.url, grant.key, spawn, model.sampling)
                    sized = request if bound <= model.context else await _fit(server, request, model.context)
                    reply = await chat.complete(server, sized, listener, lease.advance)
                    return replace(reply, partly_on_cpu=grant.partly_on_cpu)
            except (BrokenReplyError, LeaseLostError) as error:
                if wanted.suspect is not None:
                    raise self._failed_twice(model, error) from error
                wanted = replace(wanted, suspect=spawn)
                listener.on_restart()

    def _failed_twice(self, model: Model, error: Exception) -> GatewayError:
        log = str(self._settings.daemon.sidecar_log)
        where = "" if log in str(error) else f" Log: {log}"
        return GatewayError(
            f"{model.name} failed twice on this request. Try again, or run `llm-gateway doctor`. {error}{where}"
        )


def _most_tokens(request: Request) -> int:
    """A free upper bound on prompt and answer together: no token is shorter than a byte."""
    size = sum(len(defuse(message.content).encode()) for message in request.messages)
    if size > MAX_PROMPT_BYTES:
        raise PromptTooLongError(f"The prompt is too long: it has {size} bytes, and the limit is {MAX_PROMPT_BYTES}.")
    return size + _TEMPLATE_TOKENS + _TOKENS_PER_MESSAGE * len(request.messages) + request.max_tokens


async def _fit(server: chat.Server, request: Request, context: int) -> Request:
    """Lower `max_tokens` to what the prompt leaves of the context."""
    prompt_tokens = await chat.count_tokens(server, request)
    left = context - prompt_tokens - 1
    if left < min(request.max_tokens, MIN_ANSWER_TOKENS):
        raise chat.too_long(prompt_tokens, context)
    return replace(request, max_tokens=min(request.max_tokens, left))
