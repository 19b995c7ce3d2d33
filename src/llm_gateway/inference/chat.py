"""The HTTP client for completions. It always streams: closing the connection then cancels the
work, and silence can be told from slowness."""

import json
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx

from ..errors import BrokenReplyError, RefusedError
from ..files.masking import in_each_text, mask
from ..files.masking.known import Known
from ..ledger.usage import Usage
from . import refusals, sse
from .completion import Listener, Reply, Request
from .defuse import defuse, restore
from .reasoning import Splitter

Json = dict[str, Any]

_ANSWER_SHARE = 0.4  # Of max_tokens, kept free of reasoning: Gemma can reason for ever.


@dataclass(frozen=True)
class Server:
    http: httpx.AsyncClient
    url: str
    """Up to, and without, `/chat/completions`."""
    key: str | None = field(repr=False)
    model: str
    sampling: Mapping[str, float] = field(default_factory=dict)
    is_sidecar: bool = True
    on_event: Callable[[], None] = lambda: None
    """Called whenever the server has sent something."""
    slowed: str | None = None
    omitted: frozenset[str] = frozenset()
    """Fields that this server refuses."""

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def quote(self, said: str) -> str:
        """For an error, which may be cut and stored: a server that refuses a key may repeat it."""
        return mask(said, Known([self.key or ""]))


def local_client() -> httpx.AsyncClient:
    """No proxy may see a prompt, and plain HTTP needs no certificates. The supervisor keeps the deadlines."""
    # A kept-alive connection would not outlive a respawn, and a new one on loopback costs next to nothing.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    headers = {"Connection": "close"}
    return httpx.AsyncClient(trust_env=False, verify=False, timeout=None, limits=limits, headers=headers)


async def complete(server: Server, request: Request, listener: Listener) -> Reply:
    """Only a whole reply is returned."""
    reader = _Reader(listener, Reply(max_tokens=request.max_tokens, slowed=server.slowed))
    url = f"{server.url}/chat/completions"
    body = {name: value for name, value in _body(server, request).items() if name not in server.omitted}
    if server.is_sidecar and request.schema and not request.think:
        # The chat endpoint wraps the schema in a grammar of the model's family. Gemma's allows a thought even with
        # thinking off, and demands a code fence, which no example has. Here the JSON is all that can be written.
        url, body["prompt"] = f"{server.url}/completions", await render(server, request)
        body["json_schema"] = body.pop("response_format")["json_schema"]["schema"]
        del body["messages"]
    doze = server.is_sidecar and (request.bulk or not listener.on_text)
    with _network_errors(server):
        async with server.http.stream("POST", url, json=body, headers=server.headers) as response:
            await _check(server, response)
            async for event in _events(server, response, doze=doze):
                server.on_event()
                # A key set by hand is the same for every spawn, so it would not keep us from the next model.
                if server.is_sidecar and event.get("model", server.model) != server.model:
                    raise BrokenReplyError(f"Another model ({event['model']}) answered.")
                if event.get("error"):
                    raise refusals.error_in_stream(in_each_text(event, server.quote))
                reader.take(event)
    return reader.finish()


async def render(server: Server, request: Request) -> str:
    """The prompt as the model gets it, up to where its reply begins."""
    return str((await post(server, "/apply-template", _body(server, request)))["prompt"])


async def tokenize(server: Server, text: str, *, is_start: bool) -> list[int]:
    return list((await post(server, "/tokenize", {"content": text, "add_special": is_start}))["tokens"])


async def post(server: Server, path: str, body: Mapping[str, object]) -> Any:
    """To one of llama-server's own endpoints."""
    with _network_errors(server):
        response = await server.http.post(server.url.removesuffix("/v1") + path, json=body, headers=server.headers)
    await _check(server, response)
    server.on_event()
    return _parse(server, response.content, (dict, list))


def usage_of(timings: Json) -> Usage:
    cached, read, written = (timings.get(name) or 0 for name in ("cache_n", "prompt_n", "predicted_n"))
    # The first token comes with the prompt, so the time of a reply that has no other says nothing of the speed.
    return Usage(cached + read, cached, written, (timings.get("predicted_ms") or 0) / 1000 if written > 1 else 0)


async def served_models(server: Server) -> list[str] | None:
    """None from llama-server, which answers to any name."""
    with _network_errors(server):
        response = await server.http.get(f"{server.url}/models", headers=server.headers, timeout=10)
    await _check(server, response)
    models = _parse(server, response.content).get("data") or ()
    return None if any(each.get("owned_by") == "llamacpp" for each in models) else [each["id"] for each in models]


def _body(server: Server, request: Request) -> Json:
    body: Json = {
        "model": server.model,
        "messages": [{"role": each.role, "content": defuse(each.content)} for each in request.messages],
        "max_tokens": request.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
        "return_progress": True,
        "chat_template_kwargs": {"enable_thinking": request.think},  # Gemma thinks when this is unset.
        **server.sampling,
    }
    if request.think:
        body["thinking_budget_tokens"] = max(1, int(request.max_tokens * (1 - _ANSWER_SHARE)))
    elif server.is_sidecar:
        body["thinking_budget_tokens"] = 0  # Ends a thought that the model opens all the same.
    else:
        body["reasoning_effort"] = "none"  # Ollama's way to say it.
    if request.schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
    optional = {"temperature": request.temperature, "seed": request.seed, "logprobs": request.logprobs or None}
    return body | {name: value for name, value in optional.items() if value is not None}


class _Reader:
    """Builds the reply from a stream's events."""

    def __init__(self, listener: Listener, reply: Reply) -> None:
        self._listener = listener
        self._reply = reply
        self._splitter = Splitter()
        self._finish_reason: str | None = None
        self._pieces = 0
        self._first_piece_at = 0.0

    def take(self, event: Json) -> None:
        if reading := event.get("prompt_progress"):
            self._listener.on_note(f"reading the prompt: {reading['processed']} of {reading['total']} tokens")
        for choice in event.get("choices") or ():
            delta = choice.get("delta") or {}
            reasoning = delta.get("reasoning_content") or delta.get("reasoning") or ""
            content = delta.get("content") or choice.get("text") or ""
            if reasoning or content:
                self._pieces += 1
                self._first_piece_at = self._first_piece_at or time.monotonic()
                inline, answer = self._splitter.feed(content)
                self._add(reasoning + inline, answer)
                self._listener.on_note(f"{'answering' if self._reply.answer else 'thinking'}: {self._pieces} tokens")
            for token in (choice.get("logprobs") or {}).get("content") or ():
                self._reply.logprobs.append((token["token"], token["logprob"]))
            self._finish_reason = choice.get("finish_reason") or self._finish_reason
        self._count(event.get("usage"), event.get("timings"))

    def finish(self) -> Reply:
        if self._finish_reason is None:
            raise BrokenReplyError("The reply ended before the answer was whole.")
        if self._finish_reason == "content_filter":
            brief = "the server's content filter stopped the answer"
            raise RefusedError(f"There is no whole answer: {brief}. Reword the prompt, or try another model.", brief)
        if self._finish_reason not in ("stop", "length"):
            raise BrokenReplyError(f"The server ended the answer with {self._finish_reason!r}.")
        self._add(*self._splitter.finish())
        reply, usage = self._reply, self._reply.usage
        reply.answer, reply.reasoning = restore(reply.answer).rstrip(), reply.reasoning.strip()
        reply.cut_off = self._finish_reason == "length"
        if not usage.generation_seconds and self._pieces > 1:
            usage.generation_seconds = time.monotonic() - self._first_piece_at
        return reply

    def _add(self, reasoning: str, answer: str) -> None:
        self._reply.reasoning += reasoning
        self._reply.answer += answer
        if self._listener.on_text and (reasoning or answer):
            self._listener.on_text(reasoning, answer)

    def _count(self, counts: Json | None, timings: Json | None) -> None:
        if timings:
            self._reply.usage = usage_of(timings)
        elif counts:
            self._reply.usage.prompt_tokens = counts.get("prompt_tokens") or 0
            self._reply.usage.completion_tokens = counts.get("completion_tokens") or 0


async def _events(server: Server, response: httpx.Response, *, doze: bool) -> AsyncIterator[Json]:
    async for name, value in sse.fields(response, doze=doze):
        if name == b"error":
            yield {"error": _parse(server, value)}
        elif name == b"data" and value not in (b"[DONE]", b""):
            yield _parse(server, value)


def _parse(server: Server, data: bytes, kinds: tuple[type, ...] = (dict,)) -> Any:
    try:
        if isinstance(event := json.loads(data.decode(errors="replace")), kinds):
            return event
    except ValueError:
        pass
    said = server.quote(data.decode(errors="replace"))
    raise BrokenReplyError(f"The server sent something other than a JSON object: {said[:80]!r}.")


async def _check(server: Server, response: httpx.Response) -> None:
    if response.status_code == httpx.codes.OK:
        return
    await response.aread()
    try:
        body = in_each_text(_parse(server, response.content), server.quote)
    except BrokenReplyError:
        body = {"error": server.quote(response.text.strip() or response.reason_phrase)[:200]}
    raise refusals.error_of(body, response.status_code, response.headers)


@contextmanager
def _network_errors(server: Server) -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        raise BrokenReplyError(
            f"The connection to {server.url} failed: {server.quote(str(error)) or type(error).__name__}."
        ) from error
