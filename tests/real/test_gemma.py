"""Gemma's vocabulary, template, chat parser and sliding window, on each engine that `setup` can give."""

import json
import statistics

import pytest

from llm_gateway.batch.prefix import Prefix
from llm_gateway.engine import launch
from llm_gateway.errors import GatewayError
from llm_gateway.inference import chat
from llm_gateway.inference.completion import Listener, Message, Request
from llm_gateway.inference.defuse import defuse
from tests.support import assets
from tests.support.gemma import ANSWER, LABELS, THOUGHT
from tests.support.world import text_of

# Longer than the 64 tokens below which older engines make no checkpoint, and shorter than the window.
INSTRUCTION = "Say whether the number in the text is even or odd. " * 12
SCHEMA = {"type": "object", "properties": {"kind": {"enum": LABELS}}, "required": ["kind"]}


@pytest.fixture(params=["prebuilt", "native"])
def gemma(request, world):
    """`gemma` has E2B's template. `large` has 12B's, and its one slot."""
    engine = assets.engine() if request.param == "prebuilt" else assets.native_engine()
    if engine is None:
        pytest.skip("set LLM_GATEWAY_TEST_BUILD=1 to compile this engine")
    model = assets.gemma_model()
    flags = {
        "gemma": [],
        "large": ["--chat-template-file", str(model.with_suffix(".jinja"))],
        "uncached": ["--no-cache-prompt"],
        "unspeculated": ["--spec-type", "none"],
    }
    for name, own in flags.items():
        world.list_model(name, path=str(model), slots=1 if name == "large" else 4, flags=[*assets.ONE_THREAD, *own])
    world.set(server_bin=engine, model="gemma")
    return world


@pytest.fixture
def tokens_read(monkeypatch):
    """How many tokens the engine read for each row, in order."""
    counts, count = [], Prefix.count

    def spy(self, usage):
        counts.append(usage.prompt_tokens - usage.cached_tokens)
        count(self, usage)

    monkeypatch.setattr(Prefix, "count", spy)
    return counts


async def on_engine(world, work):
    window = world.window()
    return await window.dispatcher.run(window.model(), 0, work, Listener(), bulk=False)


def write_rows(world, count):
    """All of one length in tokens, since each digit is one. Returns one of them."""
    rows = [f"{number:04} is the number in this short text" for number in range(count)]
    world.write("in.txt", "\n".join(rows))
    return rows[0]


async def size_of(world, text):
    return len(await on_engine(world, lambda server: chat.tokenize(server, text, is_start=False)))


async def test_an_endless_thought_is_ended_in_time_and_kept_from_the_answer(gemma):
    async with gemma.mcp() as client:
        arguments = {"prompt": "Hello?", "max_tokens": 50}
        hidden = text_of(await client.call_tool("ask_local_llm", arguments))
        shown = text_of(await client.call_tool("ask_local_llm", arguments | {"include_reasoning": True}))
    assert hidden.startswith(f"{ANSWER}\n\n[id ")
    assert shown.startswith(f"[Reasoning]\n{THOUGHT}")
    assert f"\n[Answer]\n{ANSWER}\n\n[id " in shown
    assert "CUT OFF" not in hidden + shown
    assert "channel" not in shown


@pytest.mark.parametrize("model", ["gemma", "large"])
async def test_there_is_no_thought_with_thinking_off(gemma, model):
    reply = (await gemma.ask(think=False, max_tokens=50, model=model)).reply
    assert (reply.reasoning, reply.answer, reply.cut_off) == ("", ANSWER, False)


async def test_a_thought_that_takes_every_token_is_explained(gemma):
    with pytest.raises(GatewayError, match="max_tokens"):
        await gemma.ask(max_tokens=4)


async def test_no_control_token_in_the_input_reaches_the_model(gemma):
    special_tokens = assets.gemma_model().with_suffix(".json")

    async def check(server):
        special, text = set(tokens.values()), " ".join(tokens)

        async def specials_in(content):
            prompt = await chat.render(server, Request((Message("user", content),), 1, think=True))
            return [token for token in await chat.tokenize(server, prompt, is_start=True) if token in special]

        assert len(special & set(await chat.tokenize(server, text, is_start=False))) > 20
        assert not special & set(await chat.tokenize(server, defuse(text), is_start=False))
        assert await specials_in(text) == await specials_in("Hello?")
        assert (await specials_in("Hello?")).count(tokens["<bos>"]) == 1

    tokens = json.loads(special_tokens.read_bytes())
    await on_engine(gemma, check)


@pytest.mark.parametrize("model", ["gemma", "large"])
async def test_a_schema_gets_bare_json_like_the_examples_and_no_thought(gemma, model):
    window, pieces = gemma.window(), []
    request = Request((Message("user", "7"),), 100, temperature=0, schema=SCHEMA)
    listener = Listener(on_text=lambda reasoning, answer: pieces.append(reasoning + answer))
    reply = await window.dispatcher.complete(window.model(model), request, listener)
    assert "".join(pieces).startswith("{")
    assert json.loads(reply.answer)["kind"] in LABELS
    # Nothing was written that the parser hid, such as a fence or an empty thought.
    assert reply.usage.completion_tokens <= len(reply.answer)


@pytest.mark.parametrize("count", [20, 200], ids=["in one slot", "in four"])
async def test_labelling_reads_a_rows_own_tokens_and_at_most_five_more(gemma, tokens_read, count):
    own = await size_of(gemma, write_rows(gemma, count))
    summary = await gemma.batch("in.txt", instruction=INSTRUCTION, labels=LABELS, every_row=True)
    assert (summary.done, summary.notes) == (count, [])
    assert tokens_read[-1] <= own + 5
    assert sum(read > own + 5 for read in tokens_read) <= 4  # Each slot reads the prefix once.


@pytest.mark.parametrize(
    ("model", "count", "work"),
    [
        ("large", 80, {"labels": LABELS}),
        ("gemma", 100, {"labels": LABELS}),
        ("large", 6, {"schema": SCHEMA}),
        ("large", 6, {}),
    ],
    ids=["labels", "labels in four slots", "schema", "text"],
)
async def test_a_checkpoint_keeps_the_prefix_where_the_whole_window_would_not_fit(
    gemma, tokens_read, monkeypatch, model, count, work
):
    monkeypatch.setattr(launch, "MOST_WINDOW_BYTES", 0)
    own = await size_of(gemma, write_rows(gemma, count))
    summary = await gemma.batch("in.txt", instruction=INSTRUCTION, model=model, **work)
    assert (summary.done, summary.notes) == (count, [])
    assert statistics.mean(tokens_read[count // 2 :]) <= own + 20  # The prefix has over 150.


@pytest.mark.parametrize("budget", [launch.MOST_WINDOW_BYTES, 0], ids=["whole", "checkpoint"])
async def test_a_reused_prefix_gives_what_reading_it_again_gives(gemma, monkeypatch, budget):
    monkeypatch.setattr(launch, "MOST_WINDOW_BYTES", budget)
    # Some rows push the prefix out of the window.
    gemma.write("in.txt", "\n".join(f"{n} " + "word " * (600 if n % 7 == 3 else n) + "end" * n for n in range(16)))
    await gemma.batch("in.txt", "reused.csv", INSTRUCTION, labels=LABELS)
    summary = await gemma.batch("in.txt", "again.csv", INSTRUCTION, labels=LABELS, model="uncached")
    assert "again for most rows" in summary.text

    def odds(name):
        return [abs(float(row["confidence"]) - (row["label"] == "odd")) for row in gemma.rows(name)]

    assert max(odds("again.csv")) - min(odds("again.csv")) > 0.05
    assert odds("reused.csv") == pytest.approx(odds("again.csv"), abs=0.01)


async def test_speculation_fires_past_the_window_and_changes_nothing(gemma):
    async def guessed(server):
        reply = await chat.post(server, "/completion", {"prompt": "\n", "n_predict": 100, "temperature": 0})
        return reply["timings"].get("draft_n_accepted", 0)

    assert await on_engine(gemma, guessed) > 30
    # The budget ends the thought in the middle of a guess.
    fast, plain = [(await gemma.ask("word " * 500, max_tokens=150, model=m)).reply for m in ("gemma", "unspeculated")]
    assert (fast.reasoning, fast.answer) == (plain.reasoning, ANSWER)


def test_the_report_measures_the_model_and_holds_nothing_private(gemma):
    gemma.set(api_key="not-a-real-key", state_dir=gemma.home / "state")
    result = gemma.cli("doctor", "--report")
    lines = dict(line.split(": ", 1) for line in result.stdout.splitlines())
    assert lines["backend"].startswith(("CPU", "MTL", "CUDA"))
    assert "--swa-full" in lines["model"]
    assert lines["prefix"].startswith("reused")
    assert "(48 tokens)" in lines["speed"]
    assert "the process" in lines["memory"]
    assert "not-a-real-key" not in result.stdout
    assert str(gemma.home) not in result.stdout
    assert not gemma.processes()
    gemma.set(model="uncached")
    assert "prefix: NOT reused" in gemma.cli("doctor", "--report").stdout
