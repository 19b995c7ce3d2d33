import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from llm_gateway.errors import GatewayError, UsageError
from llm_gateway.ledger import savings
from llm_gateway.ledger.savings import Saving
from llm_gateway.tasks.review import review
from llm_gateway.tasks.stats import stats

FORMATS = sorted((Path(__file__).parent / "ledgers").glob("*.sql"))


def record(window, saving=None):
    with window.recording("ask", window.model("tiny")) as entry:
        entry.saving = saving or Saving()
    return entry.id


async def test_a_review_takes_the_windows_latest_unreviewed_answer(world):
    window, other = world.window(), world.window()
    first, second = record(window), record(window)
    record(other)
    assert second in await review(window, True, None, None, None)
    assert first in await review(window, False, None, None, None)
    assert "no unreviewed answer" in await review(window, False, None, None, None)
    totals = (await stats(window)).window
    assert (totals.requests, totals.reviews, totals.errors, totals.error_rate) == (2, 3, 1, pytest.approx(1 / 3))


async def test_a_review_scales_the_credit_and_a_second_one_replaces_it(world):
    window = world.window()
    request = record(window, Saving(spared_input=10_000, spent_output=10))
    assert (await stats(window)).all_time.net_saving == 10_000 - 10 * savings.OUTPUT_WEIGHT
    await review(window, True, None, None, request)
    assert 2500 < (await stats(window)).all_time.net_saving < 2950
    await review(window, True, 2, 0, request)
    totals = (await stats(window)).all_time
    assert (totals.net_saving < 0, totals.reviews, totals.errors) == (True, 1, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((True, None, 101, None), "0 to 100"),
        ((True, -1, None, None), "0 to"),
        ((False, 3, None, None), "error_count is 3"),
        ((True, None, None, "nope"), "No request has the id"),
    ],
)
async def test_a_bad_review_is_refused(world, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        await review(world.window(), *arguments)


async def test_the_ledger_holds_no_text(fake):
    window = fake.window()
    await fake.ask("a secret question", window=window)
    assert (await stats(window)).window.prompt_tokens == 10
    stored = window.ledger.path.read_bytes()
    assert b"secret" not in stored
    assert b"says" not in stored


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
async def test_every_released_format_opens_whole(world, dump):
    window = world.window()
    world.state.mkdir()
    with closing(sqlite3.connect(window.ledger.path)) as database:
        database.executescript(dump.read_text())
    record(window)
    totals = (await stats(window)).all_time
    assert (totals.requests, totals.prompt_tokens, totals.reviews, totals.net_saving) == (2, 30, 1, 290)


async def test_a_newer_ledger_is_left_untouched(world):
    window = world.window()
    world.state.mkdir()
    with closing(sqlite3.connect(window.ledger.path)) as database:
        database.execute("PRAGMA user_version = 999")
    before = window.ledger.path.read_bytes()
    record(window)
    with pytest.raises(GatewayError, match="newer"):
        await stats(window)
    assert window.ledger.path.read_bytes() == before
