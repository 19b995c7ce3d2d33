"""Requests to a server that somebody else runs. It needs no lease."""

import os
import ssl
from dataclasses import replace
from functools import cached_property

import httpx

from . import chat
from .completion import Listener, Message, Reply, Request
from .errors import BrokenReplyError, EngineFailedError, GatewayError, PromptTooLongError
from .model import RemoteModel

_TIMEOUT = httpx.Timeout(600, connect=10)
_MOST_BYTES_PER_TOKEN = 6


class Remote:
    @cached_property
    def _http(self) -> httpx.AsyncClient:
        # No proxy may see a prompt. llama-server closes after a stream, so a kept connection would only fail.
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.AsyncClient(trust_env=False, verify=ssl.create_default_context(), timeout=_TIMEOUT, limits=limits)

    async def check(self, model: RemoteModel) -> None:
        """Raise unless the server is there and accepts the key. Loads nothing."""
        try:
            served = await chat.served_models(self._server(model))
        except BrokenReplyError as error:
            raise _unusable(model, error) from error
        if served is not None and not {model.served_name, f"{model.served_name}:latest"} & set(served):
            raise GatewayError(
                f"{model.url} has no model {model.served_name!r}. It has: {', '.join(served) or 'none'}. "
                f"Set `model` under [{model.name}] in models.toml."
            )

    async def complete(self, model: RemoteModel, request: Request, listener: Listener) -> Reply:
        server = self._server(model)
        try:
            try:
                reply = await chat.complete(server, request, listener)
            except BrokenReplyError:
                listener.on_restart()
                reply = await chat.complete(server, request, listener)
            if await _was_cut(server, request, reply.usage.prompt_tokens, model.context):
                raise PromptTooLongError(
                    f"The prompt is too long: {model.url} cut its {request.size} bytes to "
                    f"{reply.usage.prompt_tokens} tokens, so the answer was discarded. "
                    "Shorten it, or give the model a larger context on that server."
                )
        except BrokenReplyError as error:
            raise _unusable(model, error) from error
        return reply

    def _server(self, model: RemoteModel) -> chat.Server:
        key = os.environ.get(model.key_variable, "").strip() if model.key_variable else None
        if key is not None and not (key and key.isascii() and key.isprintable()):
            raise GatewayError(f"{model.name} takes its key from {model.key_variable}, which holds none. Set it.")
        return chat.Server(self._http, model.url, key, model.served_name, model.sampling, is_sidecar=False)


async def _was_cut(server: chat.Server, request: Request, tokens: int, context: int) -> bool:
    """Ollama cuts a prompt down to its context, and says nothing. A count that looks like a context size is
    therefore tested: if a longer prompt counts no more, it was cut."""
    if not tokens or (tokens % 256 and tokens < context and request.size < tokens * _MOST_BYTES_PER_TOKEN):
        return False
    *earlier, last = request.messages
    longer = replace(request, messages=(*earlier, Message(last.role, last.content + " 1 2 3 4")), max_tokens=1)
    return (await chat.complete(server, longer, Listener())).usage.prompt_tokens <= tokens


def _unusable(model: RemoteModel, error: Exception) -> GatewayError:
    return EngineFailedError(f"{model.name} failed. {error} Check that server, and [{model.name}] in models.toml.")
