"""`batch`, on the fake engine. A row's text is its prompt, so a row can hold or crash the engine."""

import asyncio
import json
import os
import shlex
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from llm_gateway.batch import store
from llm_gateway.batch.job import Outcome
from llm_gateway.batch.runner import Runner
from llm_gateway.batch.schema import Schema
from llm_gateway.errors import GatewayError, RequestFailedError, UsageError
from llm_gateway.files.guard import Guard
from llm_gateway.progress import Progress
from llm_gateway.tasks.stats import stats
from tests.support.world import eventually, text_of

FORMATS = sorted((Path(__file__).parent / "progress").glob("*.sql"))
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer", "multipleOf": 2}, "error": {"type": "string"}}}


def lines(world, *texts):
    world.write("in.txt", "\n".join(texts))


def asked(world):
    return [prompt for prompt in world.prompts() if prompt != "."]


async def test_every_row_appears_once_in_order_and_a_bad_one_stops_nothing(fake):
    fake.write("in.csv", f"ID,Text,output\n007,slow 0.2,x\n2,,=y\n3,{'word ' * 9000},z\n4,crash,\n5,hi,\n6,hi,\n")
    summary = await fake.batch(column="text")
    rows = fake.rows()
    assert list(rows[0].items()) == [
        ("ID", "007"),
        ("Text", "slow 0.2"),
        ("output", "x"),
        ("output_2", "a says done"),
        ("error", ""),
    ]
    assert [row["error"].partition(":")[0] for row in rows] == [
        "",
        "empty",
        "too long",
        "the engine failed twice on this row",
        "",
        "",
    ]
    assert (summary.done, summary.failed, summary.formulas_guarded, rows[1]["output"]) == (3, 3, 1, "'=y")
    assert {entry["body"]["temperature"] for entry in fake.journal("prompt")} == {0}


async def test_identical_rows_are_done_once_and_credited_each(fake):
    lines(fake, *["same"] * 500)
    await fake.batch("in.txt", "out.jsonl")
    assert (asked(fake), len(fake.rows("out.jsonl"))) == (["same"], 500)
    assert (await stats(fake.last_window)).tools["batch"].net_saving > 0


async def test_without_a_column_the_model_sees_the_whole_row(fake):
    fake.write("in.csv", "name,city\nAda,Paris\n")
    await fake.batch()
    assert asked(fake) == ["name: Ada\ncity: Paris"]


@pytest.mark.parametrize(
    ("reply", "expected"), [('{"n": 4}', (4, None)), ('{"n": 3}', (None, "invalid: $.n: 3 is not a multiple of 2"))]
)
async def test_extracted_fields_are_validated(fake, reply, expected):
    fake.fake_model("a", answer=reply)
    lines(fake, "x")
    await fake.batch("in.txt", "out.jsonl", schema=SCHEMA)
    assert [(row["n"], row["error_2"]) for row in fake.rows("out.jsonl")] == [expected]


async def test_a_killed_run_resumes_and_keeps_its_finished_rows(fake):
    lines(fake, "one", "two", "three", "four", "five", "hold six")
    command = "batch", "Do it.", "in.txt", "-o", "out.csv"
    running = fake.start(*command, cwd=fake.work)
    await eventually(lambda: "hold six" in fake.prompts())
    assert "Another run is writing" in fake.cli(*command).stderr
    running.kill()
    running.wait()
    assert not (fake.work / "out.csv").exists()
    fake.release("six")
    before = len(asked(fake))
    assert fake.cli(*command).stdout.startswith("6 rows done, 0 failed")
    assert asked(fake)[before:] == ["hold six"]
    assert "already finished" in fake.cli(*command).stdout
    assert sorted(os.listdir(fake.work)) == ["in.txt", "out.csv"]


async def test_a_call_that_runs_out_of_time_gives_the_command_that_finishes_it(fake):
    lines(fake, "one", "hold two")
    summary = await fake.batch("in.txt", seconds=3)
    assert "of 2 rows so far" in summary.text
    assert (" left." in summary.text) == bool(summary.done)
    fake.release("two")
    await asyncio.to_thread(subprocess.run, shlex.split(summary.text.splitlines()[-1]), check=True, cwd="/")
    assert [row["output"] for row in fake.rows()] == ["a says done"] * 2


@pytest.mark.parametrize("change", ["instruction", "model"])
async def test_a_changed_job_mixes_nothing_until_it_is_restarted(fake, change):
    lines(fake, "one")
    await fake.batch("in.txt")
    options = {"instruction": {"instruction": "Other."}, "model": {"model": "b"}}.get(change, {})
    with pytest.raises(GatewayError, match=f"The {change} changed.*restart"):
        await fake.batch("in.txt", **options)
    assert (await fake.batch("in.txt", restart=True, **options)).done == 1
    assert len(asked(fake)) == 2


async def test_nothing_but_our_own_untouched_output_is_ever_overwritten(fake):
    fake.write("in.csv", "text\none\n")
    os.link(fake.work / "in.csv", fake.work / "alias.csv")
    fake.write("theirs.csv", "precious")
    await fake.batch(output="edited.csv")
    fake.write("edited.csv", "corrected by hand")
    for output in ("in.csv", "alias.csv", "theirs.csv", "edited.csv"):
        before = (fake.work / output).read_bytes()
        with pytest.raises(GatewayError, match="Choose another output"):
            await fake.batch(output=output, restart=True)
        assert (fake.work / output).read_bytes() == before


async def run_rows(tmp_path, texts, fails):
    async def do(text):
        if fails(text):
            raise RequestFailedError("failed twice")
        return Outcome({"output": text})

    async def prepare(total):
        return 1

    with store.open_store(tmp_path, tmp_path / "out.csv", "out.csv") as kept:
        runner = Runner(kept, len(texts), Progress())
        await runner.run(texts, SimpleNamespace(prepare=prepare, do=do))
        return runner.outcome(texts[-1])


async def test_a_dead_engine_ends_the_run_instead_of_failing_every_row(tmp_path):
    with pytest.raises(RequestFailedError):
        await run_rows(tmp_path, list("abcdefgh"), lambda text: True)


async def test_earlier_bad_rows_do_not_stop_a_resumed_run(tmp_path):
    texts = [f"{kind} {n}" for n in range(8) for kind in ("bad", "good")]
    await run_rows(tmp_path, texts, lambda text: "bad" in text)
    assert (await run_rows(tmp_path, [*texts, "new"], lambda text: "bad" in text)).fields == {"output": "new"}


async def test_a_byte_that_is_not_text_reaches_the_output_but_not_the_model(fake):
    fake.write("in.txt", "ééé ".encode() + b"\xff")
    await fake.batch("in.txt")
    assert asked(fake) == ["ééé \ufffd"]
    assert b" \xff,a says done" in (fake.work / "out.csv").read_bytes()


async def test_an_output_that_cannot_be_written_says_so_and_keeps_the_rows(fake):
    lines(fake, "one")
    (obstacle := fake.work / ".out.csv.llm-gateway.tmp").mkdir()
    with pytest.raises(GatewayError, match="cannot be written"):
        await fake.batch("in.txt")
    obstacle.rmdir()
    assert ((await fake.batch("in.txt")).done, asked(fake)) == (1, ["one"])


@pytest.mark.parametrize(
    ("field", "reply", "fault"),
    [
        ({"$ref": "#/$defs/n"}, '{"a": 1.5}', None),
        ({"$ref": "#/$defs/n"}, '{"a": 1e999}', "it is not JSON"),
        ({"$ref": "#/properties/a"}, '{"a": 1}', "a $ref in the schema leads to no definition"),
    ],
)
def test_an_odd_schema_or_reply_fails_one_row_at_most(field, reply, fault):
    assert Schema({"properties": {"a": field}, "$defs": {"n": {"type": "number"}}}).parse(reply)[1] == fault


async def test_a_question_does_not_wait_for_the_batch(fake):
    lines(fake, *(f"slow 0.1{n:04}" for n in range(2000)))
    running = asyncio.create_task(fake.batch("in.txt"))
    await eventually(lambda: asked(fake))
    assert await fake.answer(model="b") == "b says done"
    assert not running.done()
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
    await fake.reaches(running=0, waiting=0)


@pytest.mark.parametrize("output", ["locked/out.csv", "../out.csv", ".claude/out.jsonl"])
async def test_the_output_obeys_the_roots_and_the_edit_rules(fake, output):
    lines(fake, "one")
    fake.write(
        ".claude/settings.json", json.dumps({"permissions": {"deny": ["Edit(locked/**)"], "ask": ["Edit(.claude/**)"]}})
    )
    with pytest.raises(GatewayError, match=r"denied by|outside the allowed"):
        await fake.batch("in.txt", output, guard=Guard(fake.work, (fake.work,), (fake.work,)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"output": "out.parquet"}, "must end in"),
        ({"labels": ["a"]}, "2 to 500 labels"),
        ({"labels": ["a", "a"]}, "twice"),
        ({"labels": ["a", "b"], "schema": SCHEMA}, "not both"),
        ({"labels": ["a", "b"], "examples": "examples.csv"}, "'c', which is not among the labels"),
        ({"schema": {"type": "string"}}, "must name its fields"),
        ({"schema": {"properties": {"a": {"type": "text"}}}}, "not valid JSON Schema"),
        ({"schema": {"properties": {"a": {"$ref": "other.json"}}}}, "another document"),
        ({"schema": {"properties": {"a": {"$ref": "#/$defs/missing"}}}}, "leads to no definition"),
        ({"schema": {"type": "array", "properties": {"a": {}}}}, "must name its fields"),
        ({"schema": {"$schema": [], "properties": {"a": {}}}}, "not valid JSON Schema"),
        ({"column": "txt"}, "no column 'txt'. It has: 'id', 'text'"),
    ],
)
async def test_a_bad_argument_is_named_before_anything_starts(fake, options, cause):
    fake.write("in.csv", "id,text\n1,one\n")
    fake.write("examples.csv", "Input,Output\nx,A\ny,c\n")
    with pytest.raises((UsageError, GatewayError), match=cause):
        await fake.batch(**options)
    assert not fake.processes()


async def test_the_mcp_tool_takes_a_schema(fake, monkeypatch):
    fake.fake_model("a", answer='{"n": 2}')
    lines(fake, "one")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(fake.work))
    arguments = {"instruction": "Do it.", "input_path": "in.txt", "output_path": "new/out.csv", "schema": SCHEMA}
    async with fake.mcp() as client:
        assert text_of(await client.call_tool("batch_with_local_llm", arguments)).startswith("1 row done")
    assert fake.rows("new/out.csv")[0]["n"] == "2"


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
async def test_progress_in_every_released_format_is_resumed(fake, dump):
    lines(fake, "one", "two")
    path = store.path_for(fake.state, (fake.work / "out.csv").resolve())
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(dump.read_text())
    await fake.batch("in.txt")
    assert ([row["output"] for row in fake.rows()], asked(fake)) == (["kept", "a says done"], ["two"])
