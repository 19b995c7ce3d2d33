"""A URL model that refuses, is busy, or cuts prompts."""

import asyncio
import json

import httpx
import pytest

from llm_gateway.errors import GatewayError, PromptTooLongError
from llm_gateway.inference import waiting
from llm_gateway.inference.completion import Listener

ROWS = ["oak", "elm", "ash", "yew", "fir", "box", "bay", "fig"]


def stream(event):
    return httpx.Response(200, content=f"data: {json.dumps(event)}\n\n")


def answer(text="fine", finish="stop", tokens=0):
    choice = {"delta": {"content": text}, "finish_reason": finish}
    return stream({"choices": [choice], "usage": {"prompt_tokens": tokens}})


def error(status, message="no", headers=None, **details):
    return httpx.Response(status, json={"error": {"message": message, **details}}, headers=headers)


def row_of(body):
    return body["messages"][-1]["content"]


@pytest.fixture
def serve(world, respx_mock):
    """Takes a function from a request's body to its response, and returns the bodies as they come."""
    (world.models / "models.toml").write_text('[far]\nurl = "http://127.0.0.1:1"\ntop_k = 5')
    world.set(model="far")
    world.write("in.txt", "\n".join(ROWS))

    def start(respond):
        bodies = []

        async def handle(request):
            bodies.append(json.loads(request.content))
            response = respond(bodies[-1])
            return await response if asyncio.iscoroutine(response) else response

        respx_mock.post("http://127.0.0.1:1/v1/chat/completions").mock(side_effect=handle)
        return bodies

    return start


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only by waiting."""

    class Clock:
        now = 0

    async def sleep(seconds):
        for _ in range(20):
            await asyncio.sleep(0)
        Clock.now += seconds

    monkeypatch.setattr(waiting, "sleep", sleep)
    monkeypatch.setattr(waiting, "monotonic", lambda: Clock.now)
    return Clock


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (lambda: error(400, "flagged", code="content_filter"), "refused: the server answered 400: flagged"),
        (lambda: httpx.Response(403, text="Blocked\nby rule 7"), "refused: the server answered 403: Blocked by rule 7"),
        (lambda: httpx.Response(413), "refused: the server answered 413"),
        (lambda: httpx.Response(422, json={"detail": [{"msg": "bad text"}]}), "bad text"),
        (lambda: answer("Half", "content_filter"), "refused: the server's content filter"),
        (lambda: stream({"error": {"code": 400, "message": "late"}}), "refused: the server answered 400: late"),
        (lambda: error(400, "the prompt is longer than the context length"), "too long: the server answered 400"),
        (lambda: error(429, "over the tokens for one minute"), "busy: "),
    ],
)
async def test_a_refused_row_fails_alone(world, serve, clock, refusal, cause):
    serve(lambda body: refusal() if row_of(body) == "ash" else answer())
    summary = await world.batch("in.txt")
    assert (summary.finished, summary.done, summary.failed) == (True, 7, 1)
    assert cause in world.rows()[2]["error"]


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: error(400, "no credit"),
        lambda: error(404, "no credit"),
        lambda: error(429, "no credit", code="insufficient_quota"),
        lambda: error(429, "no credit", {"Retry-After": "86400"}),
        lambda: error(503, "no credit"),
    ],
)
async def test_a_refusal_of_everything_ends_the_run_and_blames_no_row(world, serve, clock, refusal):
    bodies = serve(lambda body: refusal() if len(bodies) > 3 else answer())
    with pytest.raises(GatewayError, match="no credit"):
        await world.batch("in.txt")
    assert clock.now < waiting.MOST_SECONDS
    serve(lambda body: answer())
    assert (await world.batch("in.txt")).done == len(ROWS)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 14),
        ({"Retry-After": "Tue, 03 Mar 2020 10:00:20 GMT", "Date": "Tue, 03 Mar 2020 10:00:00 GMT"}, 40),
        ({"Retry-After": "Tue, 03 Mar 2020 10:00:20 GMT"}, 2),
        ({"Retry-After": "0"}, 2),
        ({"Retry-After": "nan"}, 3),
        ({}, 3),
    ],
)
async def test_a_busy_server_is_waited_for_as_it_asks(world, serve, clock, status, headers, seconds):
    bodies = serve(lambda body: answer() if len(bodies) > 2 else error(status, headers=headers))
    notes = []
    assert await world.answer(listener=Listener(notes.append)) == "fine"
    assert clock.now == seconds
    assert "far is busy: trying again in 1 s" in notes


@pytest.mark.parametrize(
    ("headers", "cause", "seconds"),
    [({}, "still busy", 63), ({"Retry-After": "100"}, "still busy", 300), ({"Retry-After": "3600"}, "3600 s", 0)],
)
async def test_the_wait_has_an_end(world, serve, clock, headers, cause, seconds):
    serve(lambda body: error(429, headers=headers))
    with pytest.raises(GatewayError, match=cause):
        await world.ask()
    assert clock.now == seconds


async def test_every_worker_obeys_a_pause_that_one_was_told_of(world, serve, clock):
    times = []

    def respond(body):
        times.append(clock.now)
        return error(429, headers={"Retry-After": "30"}) if len(times) == 2 else answer()

    serve(respond)
    assert (await world.batch("in.txt")).done == len(ROWS)
    assert set(times[2:]) == {30}


async def test_no_row_starves_on_a_server_that_takes_one_at_a_time(world, serve, clock):
    serving = asyncio.Lock()

    async def respond(body):
        if serving.locked():
            return error(429)
        async with serving:
            await waiting.sleep(5)
        return answer()

    serve(respond)
    world.write("in.txt", "\n".join(f"row {n}" for n in range(100)))
    assert (await world.batch("in.txt")).done == 100


async def test_a_cancelled_wait_holds_nobody_up(world, serve):
    bodies = serve(lambda body: error(429, headers={"Retry-After": "200"}) if len(bodies) == 1 else answer())
    window, told = world.window(), asyncio.Event()
    asking = asyncio.create_task(world.ask(window=window, listener=Listener(lambda note: told.set())))
    await told.wait()
    asking.cancel()
    assert await world.answer(window=window) == "fine"


async def test_fields_that_a_server_refuses_are_left_out_from_then_on(world, serve):
    def respond(body):
        if "reasoning_effort" in body:
            return error(400, "{'loc': ('body', 'reasoning_effort'), 'msg': \"Input should be 'low'\"}")
        return error(400, "Unknown parameter", param="return_progress") if "return_progress" in body else answer()

    bodies = serve(respond)
    assert (await world.batch("in.txt")).done == len(ROWS)
    assert len(bodies) == 2 + 1 + len(ROWS)
    assert bodies[-1]["chat_template_kwargs"] == {"enable_thinking": False}


async def test_the_users_own_setting_is_never_left_out(world, serve):
    serve(lambda body: error(400, "Unknown parameter: top_k") if "top_k" in body else answer())
    with pytest.raises(GatewayError, match="top_k"):
        await world.ask()


async def test_a_complaint_that_only_quotes_a_field_changes_no_later_request(world, serve):
    bodies = serve(lambda body: error(400, "bad text: a seed") if "seed" in row_of(body) else answer())
    window = world.window()
    with pytest.raises(GatewayError, match="bad text"):
        await world.ask("a seed", window=window)
    await world.ask(window=window)
    assert "seed" in bodies[-1]


def cutting(context, kept):
    """Counts a token for each word, drops the oldest turns that do not fit, and then cuts."""

    def respond(body):
        system, *turns = (len(message["content"].split()) for message in body["messages"])
        while len(turns) > 1 and system + sum(turns) >= context:
            del turns[0]
        tokens = system + sum(turns)
        return answer(tokens=tokens if tokens < context else kept)

    return respond


@pytest.mark.parametrize(
    ("context", "kept"),
    [(4096, 4096), (4096, 4095), (4096, 2051), (2048, 1026), (1024, 524), (3000, 1502), (7777, 3891)],
)
async def test_a_cut_prompt_is_an_error_and_one_that_just_fits_is_not(world, serve, context, kept):
    serve(cutting(context, kept))
    with pytest.raises(PromptTooLongError, match=f"to {kept} tokens"):
        await world.ask("a " * context, system_prompt="Hi")
    for words in (context - 3, kept - 2, 20):
        assert await world.answer("a " * min(words, context - 3), system_prompt="Hi") == "fine"


async def test_a_row_that_pushes_the_examples_out_is_an_error(world, serve):
    serve(cutting(4096, 2051))
    world.write("examples.csv", "input,output\n" + f"{'b ' * 500},c\n" * 4)
    world.write("in.txt", "short\n" + "a " * 2500)
    await world.batch("in.txt", examples="examples.csv")
    assert [row["error"][:8] for row in world.rows()] == ["", "too long"]


async def test_an_ordinary_prompt_costs_one_request(world, serve):
    bodies = serve(cutting(4096, 2051))
    await world.ask("word " * 700)
    assert len(bodies) == 1


@pytest.mark.parametrize("think", [True, False])
async def test_an_answer_cut_before_its_first_character_blames_max_tokens(world, serve, think):
    serve(lambda body: answer("", "length"))
    with pytest.raises(GatewayError, match=r"^max_tokens \(1\) cut far off"):
        await world.ask(max_tokens=1, think=think)
