"""The ways into a batch: a pipe, a folder, several columns."""

import asyncio
import json
import signal

import pytest

from llm_gateway.errors import GatewayError, UsageError
from llm_gateway.files.guard import Guard
from tests.support.world import eventually, text_of

PIPED = "batch", "Do it.", "-", "-o", "out.csv"


def asked(world):
    return sorted(prompt for prompt in world.prompts() if prompt != ".")


def test_a_piped_table_keeps_its_columns(fake):
    assert "Read standard input as a table" in fake.cli(*PIPED, input="id;text\n007;hello\n").stdout
    assert fake.rows() == [{"id": "007", "text": "hello", "output": "a says done", "error": ""}]


async def test_a_piped_run_resumes_once_it_is_piped_again(fake):
    with fake.write("in.txt", "one\nhold two\n").open() as piped:
        running = fake.start(*PIPED, cwd=fake.work, stdin=piped)
    await eventually(lambda: "hold two" in fake.prompts())
    running.send_signal(signal.SIGINT)
    assert "pipe the same input" in (await asyncio.to_thread(running.communicate))[1]
    fake.release("two")
    resume = "batch", "--resume", "-o", "out.csv"
    assert "pipe the same input in again" in fake.cli(*resume).stderr
    assert fake.cli(*resume, input="one\nhold two\n").stdout.startswith("2 rows done")


async def test_over_mcp_columns_are_a_list_and_standard_input_is_refused(fake, monkeypatch):
    fake.write("in.csv", "id,subject,body\n1,Late,Still waiting\n")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(fake.work))
    call = {"instruction": "Do it.", "output_path": "out.csv", "column": ["body", "subject"]}
    async with fake.mcp() as client:
        refusal = await client.call_tool("batch_with_local_llm", call | {"input_path": "-"})
        await client.call_tool("batch_with_local_llm", call | {"input_path": "in.csv"})
    assert "Give a file, folder or glob" in text_of(refusal)
    assert asked(fake) == ["body: Still waiting\nsubject: Late"]


@pytest.mark.parametrize(
    ("options", "seen"),
    [
        (["--column", "city", "--column", "Last, First"], "city: Oslo\nLast, First: x"),
        (["--column", "CITY, id"], "city: Oslo\nid: 1"),
        (["--column", "last, first"], "x"),
        (["--column", "city", "--column", "City"], "Oslo"),
    ],
)
def test_the_model_sees_the_columns_that_are_named(fake, options, seen):
    fake.write("in.csv", 'Members\n\nid,"Last, First",city\n1,x,Oslo\n')
    fake.cli("batch", "Do it.", "in.csv", "-o", "out.csv", *options)
    assert asked(fake) == [seen]


def test_a_schema_may_be_given_inline(fake):
    fake.fake_model("a", answer='{"n": 4}')
    schema = json.dumps({"properties": {"n": {"type": "integer"}}})
    assert "single quotes" in fake.cli(*PIPED, "--schema", schema[:-1], input="4 eggs\n").stderr
    fake.cli(*PIPED, "--schema", schema, input="4 eggs\n")
    assert fake.rows()[0]["n"] == "4"


async def test_each_file_has_a_row_or_is_named_as_skipped(fake):
    files = {
        "a.md": "first\r\nnote",
        "sub/b.html": "<html><p>second</p></html>",
        "empty.txt": "",
        "picture.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "long.txt": "word " * 900_000,
        ".env": "A=1",
        "build.log": "ignored",
    }
    for name, content in files.items():
        fake.write(f"notes/{name}", content)
    fake.write(".git/HEAD", "")
    fake.write(".gitignore", "*.log\n")
    summary = await fake.batch("notes")
    assert {row["path"]: row["error"].partition(".")[0] for row in fake.rows()} == {
        "notes/.env": "a secret file",
        "notes/a.md": "",
        "notes/empty.txt": "empty",
        "notes/long.txt": "too long",
        "notes/picture.png": "binary",
        "notes/sub/b.html": "",
    }
    assert (list(fake.rows()[0]), asked(fake)) == (["path", "output", "error"], ["first\nnote", "second"])
    assert "Skipped as ignored by git: 'notes/build.log'" in summary.text


async def test_our_own_files_are_no_input_and_paths_stay_the_same_from_any_folder(fake):
    fake.write("a.txt", "one")
    fake.write("examples.csv", "input,output\nx,y\n")
    fake.write(".other.csv.llm-gateway.tmp", "draft")
    await fake.batch("*", examples="examples.csv")
    assert "already finished" in fake.cli("batch", "--resume", "-o", fake.work / "out.csv", cwd="/").stdout
    assert [row["path"] for row in fake.rows()] == ["a.txt"]


@pytest.mark.parametrize("options", [{}, {"column": "API Key"}, {"labels": ["weather", "cooking"]}])
async def test_a_secret_column_is_in_the_output_and_not_in_the_summary(fake, options):
    fake.write("in.csv", "name,API Key\nann,fakeword one\n")
    summary = await fake.batch(**options)
    assert ("row 1" in summary.text, "fakeword" in str(summary)) == (True, False)
    assert fake.rows()[0]["API Key"] == "fakeword one"


async def test_a_secret_column_of_a_file_in_a_folder_does_not_reach_the_model(fake):
    fake.write("notes/a.csv", "name,password\nann,fakeword\n")
    await fake.batch("notes")
    assert "name,password\nann,…" in fake.prompts()


async def test_a_secret_in_a_file_reaches_neither_the_model_nor_the_summary(fake):
    secret = "Fake" + "0pass9" * 3
    fake.write("notes/a.txt", f"db_password = {secret}\n")
    summary = await fake.batch("notes")
    assert secret not in summary.text + "".join(fake.prompts())
    assert "in place of secrets in 'notes/a.txt'" in summary.text
    assert "db_password" not in summary.text
    assert "notes/a.txt => a says done" in summary.text


async def test_a_folder_obeys_the_guard(fake):
    fake.write("notes/open.txt", "open")
    fake.write("notes/closed.txt", "closed")
    fake.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(notes/closed.txt)"]}}))
    guard = Guard(fake.work, (fake.work,), (fake.work,))
    await fake.batch("notes/*.txt", guard=guard)
    assert (asked(fake), fake.rows()[0]["error"][:6]) == (["open"], "denied")
    with pytest.raises(GatewayError, match="outside the allowed"):
        await fake.batch("..", "other.csv", guard=guard)


async def test_a_glob_without_files_or_with_a_column_is_refused(fake):
    with pytest.raises(GatewayError, match="without a matching file"):
        await fake.batch("*.md")
    with pytest.raises(UsageError, match="each whole file is one row"):
        await fake.batch("*.csv", column="text")
    assert "a glob too" in fake.cli("batch", "Do it.", "a.md", "b.md", "-o", "out.csv").stderr
