"""Requests to a server that somebody else runs. It needs no lease."""

import os
import ssl
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import httpx

from ..errors import BrokenReplyError, GatewayError, HintRefusedError, RequestFailedError
from ..files.masking.known import Known
from ..models.model import RemoteModel
from . import chat, truncation
from .completion import Listener, Reply, Request
from .placeholders import Placeholders
from .waiting import WaitingRoom

_TIMEOUT = httpx.Timeout(600, connect=10)


class Remote:
    def __init__(self) -> None:
        self._rooms = defaultdict[str, WaitingRoom](WaitingRoom)
        self._omitted = defaultdict[tuple[str, str], frozenset[str]](frozenset)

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

    async def complete(self, model: RemoteModel, request: Request, listener: Listener, known: Known) -> Reply:
        """No secret is sent: none that the masker finds, and none of those that are `known`."""
        if not (placeholders := Placeholders(request, known)):
            return await self._whole(model, request, listener)
        # Only a whole answer can be checked, so this one is not passed on as it comes.
        reply = placeholders.restored(await self._whole(model, placeholders.request, replace(listener, on_text=None)))
        if listener.on_text:
            listener.on_text(reply.reasoning, reply.answer)
        return reply

    async def _whole(self, model: RemoteModel, request: Request, listener: Listener) -> Reply:
        quiet = Listener(on_wait=listener.note_wait)
        reply = await self._send(model, request, listener)
        await truncation.check(model, request, reply.usage.prompt_tokens, lambda probe: self._send(model, probe, quiet))
        return reply

    async def _send(self, model: RemoteModel, request: Request, listener: Listener) -> Reply:
        """Once more after a failure, and as often as it takes while the server is busy."""

        async def patiently() -> Reply:
            attempt = partial(self._send_what_it_takes, model, request, listener)
            return await self._rooms[model.name].send(model.name, attempt, listener)

        try:
            with suppress(BrokenReplyError):
                return await patiently()
            listener.on_restart()
            return await patiently()
        except BrokenReplyError as error:
            raise _unusable(model, error) from error

    async def _send_what_it_takes(self, model: RemoteModel, request: Request, listener: Listener) -> Reply:
        """Some servers name one unknown field at a time."""
        key = (model.url, model.served_name)
        omitted = self._omitted[key]
        while True:
            try:
                reply = await chat.complete(replace(self._server(model), omitted=omitted), request, listener)
            except HintRefusedError as error:
                if error.fields <= omitted:
                    raise
                omitted |= error.fields
            else:
                self._omitted[key] |= omitted  # Only now: a complaint about the prompt may have quoted a field.
                return reply

    def _server(self, model: RemoteModel) -> chat.Server:
        key = os.environ.get(model.key_variable, "").strip() if model.key_variable else None
        if key is not None and not (key and key.isascii() and key.isprintable()):
            raise GatewayError(f"{model.name} takes its key from {model.key_variable}, which holds none. Set it.")
        return chat.Server(self._http, model.url, key, model.served_name, model.sampling, is_sidecar=False)


def _unusable(model: RemoteModel, error: Exception) -> GatewayError:
    return RequestFailedError(f"{model.name} failed. {error} Check that server, and [{model.name}] in models.toml.")
