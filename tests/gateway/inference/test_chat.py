import json

import httpx
import pytest

from llm_gateway.errors import BrokenReplyError, GatewayError, PromptTooLongError
from llm_gateway.inference import chat
from llm_gateway.inference.completion import Listener, Message, Request
from llm_gateway.ledger.usage import Usage

URL = "http://127.0.0.1:1"
REQUEST = Request((Message("user", "hi"),), 100)


def data(**event):
    return b"data: " + json.dumps(event, ensure_ascii=False).encode() + b"\n\n"


def delta(finish=None, **fields):
    return data(choices=[{"delta": fields, "finish_reason": finish}])


@pytest.fixture
def complete(respx_mock):
    async def run(*chunks, status=200, request=REQUEST):
        async def stream():
            for chunk in chunks:
                if isinstance(chunk, Exception):
                    raise chunk
                yield chunk

        respx_mock.post(f"{URL}/v1/chat/completions").mock(return_value=httpx.Response(status, content=stream()))
        async with chat.local_client() as http:
            return await chat.complete(
                chat.Server(http, f"{URL}/v1", "key", "alias", {"top_k": 64}), request, Listener()
            )

    return run


async def test_comments_null_content_and_empty_choices_are_passed_over(complete):
    reply = await complete(
        b":\n\n: ping\n\n",
        delta(role="assistant", content=None),
        data(choices=[], prompt_progress={"processed": 1, "total": 2}),
        delta(content="Paris"),
        delta("stop"),
        data(choices=[], timings={"cache_n": 5, "prompt_n": 4, "predicted_n": 2, "predicted_ms": 500}),
        b"data: [DONE]\n\n",
    )
    assert (reply.answer, reply.cut_off, reply.usage) == ("Paris", False, Usage(9, 5, 2, 0.5))


async def test_usage_counts_where_there_are_no_timings(complete):
    reply = await complete(
        delta("stop", content="x"), data(choices=[], usage={"prompt_tokens": 9, "completion_tokens": 1})
    )
    assert (reply.usage.prompt_tokens, reply.usage.completion_tokens) == (9, 1)


async def test_a_stream_may_be_cut_anywhere_and_hold_any_line_separator(complete):
    stream = (delta(content="a\u2028b\x85é") + delta("stop")).replace(b"\n", b"\r\n")
    assert (await complete(*(bytes([byte]) for byte in stream))).answer == "a\u2028b\x85é"


@pytest.mark.parametrize(
    "first", [{"reasoning_content": "why"}, {"reasoning": "why"}, {"content": "<think>why</think>"}]
)
async def test_reasoning_is_kept_apart(complete, first):
    reply = await complete(delta(**first), delta("stop", content="so"))
    assert (reply.reasoning, reply.answer) == ("why", "so")


async def test_an_answer_ended_by_max_tokens_is_marked(complete):
    assert (await complete(delta("length", content="so"))).cut_off


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (b"", "ended before"),
        (b"data: [DONE]\n\n", "ended before"),
        (data(error={"code": 500, "message": "Context size has been exceeded."}), "Context size"),
        (b'error: {"message": "old style"}\n\n', "old style"),
        (b"data: {broken\n\n", "other than a JSON object"),
        (httpx.ReadError("reset"), "reset"),
        (delta("abort"), "abort"),
        (data(model="another", choices=[]), "Another model"),
    ],
)
async def test_half_an_answer_is_never_a_whole_one(complete, ending, cause):
    with pytest.raises(BrokenReplyError, match=cause):
        await complete(delta(content="half"), ending)


async def test_a_refused_prompt_gives_both_numbers(complete):
    error = {"type": "exceed_context_size_error", "n_prompt_tokens": 9001, "n_ctx": 8192}
    with pytest.raises(PromptTooLongError, match=r"9001.*8192"):
        await complete(json.dumps({"error": error}).encode(), status=400)


async def test_another_servers_words_for_a_long_prompt_are_understood(complete):
    with pytest.raises(PromptTooLongError, match="4096"):
        await complete(b'{"message": "This model\'s maximum context length is 4096 tokens."}', status=400)


@pytest.mark.parametrize(("status", "retried"), [(400, False), (404, False), (503, True)])
async def test_only_the_servers_own_failures_are_worth_a_retry(complete, status, retried):
    with pytest.raises(GatewayError, match=f"{status}: no") as raised:
        await complete(b"no", status=status)
    assert isinstance(raised.value, BrokenReplyError) == retried


@pytest.mark.parametrize("think", [True, False])
async def test_thinking_is_always_stated_and_leaves_room_for_an_answer(complete, respx_mock, think):
    await complete(delta("stop", content="x"), request=Request(REQUEST.messages, 1000, think))
    sent = respx_mock.calls.last.request
    body = json.loads(sent.content)
    assert body["chat_template_kwargs"] == {"enable_thinking": think}
    assert body.get("thinking_budget_tokens") == (600 if think else 0)
    assert (body["top_k"], sent.headers["Authorization"]) == (64, "Bearer key")
