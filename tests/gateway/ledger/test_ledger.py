import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from llm_gateway.errors import GatewayError, UsageError
from llm_gateway.ledger import savings
from llm_gateway.ledger.savings import Credit
from llm_gateway.ledger.schema import MIGRATIONS
from llm_gateway.storage.migrations import migrate
from llm_gateway.tasks.review import review
from llm_gateway.tasks.stats import stats

FORMATS = sorted((Path(__file__).parent / "ledgers").glob("*.sql"))


def record(window, credit=None, call=0):
    with window.recording("ask", window.model("tiny")) as entry:
        entry.credit, entry.call = credit or Credit(), call
    return entry.id


def with_ledger(world, dump):
    window = world.window()
    world.state.mkdir()
    with closing(sqlite3.connect(window.ledger.path)) as database:
        database.executescript(dump.read_text())
    return window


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
    request = record(window, Credit(read=10_000), call=10)
    assert (await stats(window)).all_time.net_saving == 10_000 - 10 * savings.OUTPUT_WEIGHT
    await review(window, True, None, None, request)
    totals = (await stats(window)).all_time
    assert (totals.measured_saving, totals.estimated_saving, totals.net_saving) == (-50, 3000, 2950)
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
    window = with_ledger(world, dump)
    record(window)
    totals = (await stats(window)).all_time
    assert (totals.requests, totals.prompt_tokens, totals.reviews, totals.old_estimate) == (2, 30, 1, 290)


async def test_what_the_first_format_claimed_is_not_passed_off_as_a_saving(world):
    window = with_ledger(world, FORMATS[0])
    result = await stats(window)
    assert (result.all_time.measured_saving, result.all_time.estimated_saving, result.all_time.net_saving) == (0, 0, 0)
    assert [(call.asker, call.net_saving) for call in result.recent] == [("unknown", 0)]
    assert "1 from an earlier version, left out of the savings" in result.text


async def test_a_window_of_the_first_format_cannot_write_to_an_upgraded_ledger(world):
    window = with_ledger(world, FORMATS[0])
    before = await stats(window)
    with closing(sqlite3.connect(window.ledger.path)) as database:
        with pytest.raises(GatewayError, match="reconnect this window"):
            migrate(database, MIGRATIONS[:1], "The ledger")
        with pytest.raises(sqlite3.OperationalError):  # If it had checked the version just before the upgrade.
            database.execute("INSERT INTO requests VALUES ('x', 0, 'w', 'read', 'none', 0, 0, 0, 0, 0, 0, 9, 9, 0, 0)")
    assert await stats(window) == before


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
