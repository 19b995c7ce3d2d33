"""Try a few rows, do the rest, add more."""

import os
import sqlite3
from contextlib import closing

import pytest

from llm_gateway.batch import store
from llm_gateway.batch.job import Outcome
from llm_gateway.batch.summary import Summary
from llm_gateway.errors import GatewayError
from llm_gateway.files.guard import Guard
from llm_gateway.progress import Pace, Progress
from llm_gateway.tasks.batch import interrupted
from llm_gateway.tasks.stats import stats

from .test_batch import FORMATS, asked, lines

ROWS = [f"row {n}" for n in range(40)]


def progress_file(world):
    return store.path_for(world.state, (world.work / "out.csv").resolve())


async def test_a_trial_says_that_it_is_one_and_its_rows_are_not_redone(fake):
    lines(fake, *ROWS)
    summary = await fake.batch("in.txt", limit=3)
    assert "only the first 3 of 40 rows" in summary.text
    assert "the other 37 (about" in summary.text
    assert "row 3: row 2 => a says done" in summary.text
    assert [row["trial"] for row in fake.rows()] == ["the first 3 of 40 rows"] * 3
    await fake.batch("in.txt", limit=5)
    assert "trial" not in (await fake.batch("in.txt")).text
    assert sorted(asked(fake)) == sorted(ROWS)
    assert (len(fake.rows()), list(fake.rows()[0])) == (40, ["text", "output", "error"])


async def test_a_trial_gives_way_to_another_job_unless_it_was_edited(fake):
    lines(fake, *ROWS)
    await fake.batch("in.txt", limit=2)
    await fake.batch("in.txt", instruction="Other.", limit=2)
    assert len(asked(fake)) == 4
    fake.write("out.csv", "corrected")
    with pytest.raises(GatewayError, match="left alone"):
        await fake.batch("in.txt", instruction="Third.", limit=2)


async def test_a_trial_replaces_no_whole_run(fake):
    lines(fake, *ROWS)
    await fake.batch("in.txt")
    with pytest.raises(GatewayError, match="has all its rows"):
        await fake.batch("in.txt", limit=2)
    (fake.work / "out.csv").unlink()
    await fake.batch("in.txt", limit=2)
    with pytest.raises(GatewayError, match="instruction changed"):
        await fake.batch("in.txt", instruction="Other.", limit=2)


async def test_only_new_and_changed_rows_are_done(fake):
    lines(fake, "one", "two", "three")
    await fake.batch("in.txt")
    lines(fake, "three", "four", "one", "TWO")
    assert "New rows: 2." in (await fake.batch("in.txt")).text
    assert sorted(asked(fake)[3:]) == ["TWO", "four"]
    assert [row["text"] for row in fake.rows()] == ["three", "four", "one", "TWO"]


async def test_a_row_is_credited_once_however_often_it_is_written(fake):
    async def saving(*texts):
        lines(fake, *(text * 500 for text in texts))
        await fake.batch("in.txt")
        return (await stats(fake.last_window)).tools["batch"].net_saving

    first = await saving(*ROWS)
    assert await saving(*ROWS, "new") < 1.1 * first


async def test_another_file_replaces_the_output_only_if_it_has_most_of_its_rows(fake):
    lines(fake, "one", "two")
    await fake.batch("in.txt")
    fake.write("other.txt", "three")
    with pytest.raises(GatewayError, match="input changed"):
        await fake.batch("other.txt")
    fake.write("more.txt", "one\ntwo\nthree")
    assert ((await fake.batch("more.txt")).done, len(asked(fake))) == (3, 3)


@pytest.mark.parametrize("bound", ["age", "size"])
async def test_results_are_not_kept_for_ever_and_are_then_read_from_the_output(fake, monkeypatch, bound):
    lines(fake, "one", "=two")
    await fake.batch("in.txt")
    if bound == "age":
        os.utime(progress_file(fake), (1, 1))
    else:
        monkeypatch.setattr(store, "MAX_KEPT_BYTES", 1)
    store.tidy(fake.state)
    with closing(sqlite3.connect(progress_file(fake))) as database:
        assert not database.execute("SELECT * FROM rows").fetchall()
    lines(fake, "one", "=two", "three")
    await fake.batch("in.txt")
    assert (asked(fake)[2:], [row["output"] for row in fake.rows()]) == (["three"], ["a says done"] * 3)


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
async def test_an_unfinished_run_of_any_release_is_kept_and_takes_more_rows(fake, dump):
    progress_file(fake).parent.mkdir(parents=True)
    with closing(sqlite3.connect(progress_file(fake))) as database:
        database.executescript(dump.read_text())
    os.utime(progress_file(fake), (1, 1))
    store.tidy(fake.state)
    assert interrupted(fake.window(), "out.csv", Guard(fake.work)).limit is None
    lines(fake, "new", "one")
    await fake.batch("in.txt")
    assert [row["output"] for row in fake.rows()] == ["a says done", "kept"]


async def test_a_run_that_the_first_release_finished_takes_more_rows(fake):
    progress_file(fake).parent.mkdir(parents=True)
    with closing(sqlite3.connect(progress_file(fake))) as database:
        dump = (FORMATS[0].parent / "finished" / "v1.sql").read_text()
        database.executescript(dump.replace("/in.txt", str(fake.work / "in.txt")))
    fake.write("out.csv", "text,output,error\r\none,a says done,\r\ntwo,a says done,\r\n")
    lines(fake, "one", "two")
    assert "already finished" in (await fake.batch("in.txt")).text
    lines(fake, "one", "two", "three")
    assert ((await fake.batch("in.txt")).done, asked(fake)) == (3, ["three"])


def test_three_results_fit_the_summary_and_are_masked():
    secret = "ghp_" + "x1Y" * 12
    summary = Summary("out.csv", "a", 9, finished=True, input_rows=99)
    for number in range(9):
        summary.add(number, f"{number} {secret} " * 99, Outcome({"output": f"{secret} word " * 99}), is_labelled=False)
    assert (summary.text.count("=>"), secret in summary.text, len(summary.text) < 1500) == (3, False, True)


def test_the_time_left_is_not_fooled_by_rows_that_were_done_before():
    pace = Pace(0, 0)
    pace.mark(1, 5010)
    assert pace.seconds_for(600) is None
    for second in range(2, 5):
        pace.mark(second, 5000 + 10 * second)
    assert pace.seconds_for(600) == 60


def test_a_trial_gives_the_next_run_its_time_left_from_the_start():
    trial = Summary("out.csv", "a", 10, input_rows=1010, seconds_left=600)
    progress = Progress(size="1,010 rows", seconds_each=trial.seconds_each)
    progress.count("rows", 10, 1010)
    assert progress.text == "rows: 10 of 1,010, about 10 min left"


def test_the_row_count_shows_while_the_model_loads():
    progress = Progress(size="1,500 rows")
    progress.say("loading a")
    assert progress.text == "loading a (1,500 rows)"
