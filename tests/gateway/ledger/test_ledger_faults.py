"""The answer arrives, whatever state the ledger and the disk are in."""

import resource
import sqlite3
from contextlib import closing

from llm_gateway.tasks.stats import stats


async def test_a_locked_ledger_delays_no_answer_and_loses_no_record(fake):
    window = fake.window()
    await stats(window)
    with closing(sqlite3.connect(window.ledger.path)) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        assert await fake.answer(window=window) == "a says done"
        assert fake.cli("ask", "x").stdout == "a says done\n"
    assert (await stats(window)).window.requests == 1


async def test_a_damaged_ledger_is_set_aside(fake):
    fake.state.mkdir()
    (fake.state / "ledger.sqlite3").write_bytes(b"rubbish" * 1000)
    window = fake.window()
    assert await fake.answer(window=window) == "a says done"
    assert (await stats(window)).all_time.requests == 1
    assert [path.read_bytes() for path in fake.state.glob("ledger.sqlite3.damaged-*")] == [b"rubbish" * 1000]


def test_a_full_disk_does_not_stop_the_answer(fake):
    def fill_disk():  # Every write to a file fails, in the command and in the daemon that it starts.
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    (fake.models / "journal.jsonl").symlink_to("/dev/null")
    result = fake.cli("ask", "x", preexec_fn=fill_disk)
    assert (result.returncode, result.stdout) == (0, "a says done\n")
    assert "was not updated" in result.stderr
