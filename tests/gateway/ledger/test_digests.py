"""A digest is measured against what Claude Code would have shown, and going back for the output is charged."""

import json
import re
import shutil

import pytest

from llm_gateway import settings
from llm_gateway.tasks import condense
from llm_gateway.tasks.stats import stats
from tests.support.claude_code import ClaudeCode
from tests.support.world import COMMAND

LOG = "".join(f"cc -c part{n}.c\n" if n != 2500 else "main.c:7:3: error: 'total' undeclared\n" for n in range(3000))


@pytest.fixture
def claude(world, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    log = world.write("log", LOG)
    world.program("make", f"import sys; print(open({str(log)!r}).read()); sys.exit(int([*sys.argv, 2][1]))")
    (world.bin / "llm-gateway").write_text(f'#!/bin/sh\nexec {" ".join(COMMAND)} "$@"\n')
    (world.bin / "llm-gateway").chmod(0o755)
    condense.turn_on(settings.load())
    return ClaudeCode(world, shutil.which("bash"))


async def calls(world):
    return [(call.tool, call.measured_saving) for call in reversed((await stats(world.window())).recent)]


def tokens(text):
    return pytest.approx(len(text) / 4, abs=1)


def saved_in(digest):
    return re.search(r"\S+/outputs/\w+\.log", digest)[0]


@pytest.mark.parametrize(("command", "shown"), [("make", 10_040), ("make 0", 2260)])
async def test_a_digest_saves_what_would_have_been_shown_less_itself(world, claude, command, shown):
    _, digest = claude.bash(command)
    totals = (await stats(world.window())).all_time
    assert totals.requests == 1
    assert shown / 4 - totals.measured_saving == tokens(digest)


async def test_what_tail_would_have_saved_too_is_no_part_of_the_net_saving(world, claude):
    _, digest = claude.bash("make 0")
    tail = claude.bash("make 0 | tail -40")[1]
    assert len(tail) / 4 - (await stats(world.window())).all_time.net_saving == pytest.approx(len(digest) / 4, abs=2)


async def test_output_that_was_left_alone_is_not_entered(world, claude):
    for command in ("cat log", "echo hello", "LOCAL_LLM_RAW=1 make", "make; code=$?; sleep 2 & exit $code"):
        assert "[llm-gateway" not in claude.bash(command)[1]
    assert await calls(world) == []


async def test_running_it_again_raw_takes_back_more_than_the_digest_saved_and_only_once(world, claude):
    for command in ("make", "LOCAL_LLM_RAW=1 make 2>&1", "LOCAL_LLM_RAW=1 make"):
        claude.bash(command)
    (_, saved), (tool, charged) = await calls(world)
    assert (tool, saved + charged < 0) == ("reread", True)


async def test_each_look_at_the_saved_output_is_charged_once_and_earns_nothing(world, claude):
    saved = saved_in(claude.bash("make")[1])
    assert claude.bash(f"tail -n 2 {saved}") == (0, "cc -c part2999.c\n\n")
    claude.bash(f"llm-gateway read 'Why did it fail?' {saved}")
    async with world.mcp() as client:
        assert not (await client.call_tool("read_with_local_llm", {"paths": saved})).is_error
        await client.call_tool("local_llm_stats")
    assert [(tool, net < 0) for tool, net in await calls(world)] == [("digest", False), *[("reread", True)] * 3]
    assert (await stats(world.window())).tools["reread"].estimated_saving == 0


async def test_run_counts_only_where_its_digest_reaches_claude(world, claude, monkeypatch):
    claude.bash("llm-gateway run -- make > kept.txt")
    claude.bash("llm-gateway run -- make")
    monkeypatch.delenv("CLAUDECODE")
    assert "[llm-gateway" in world.cli("run", "--", "make").stdout
    assert [(tool, net > 2000) for tool, net in await calls(world)] == [("digest", True)]


def test_a_digest_arrives_though_it_cannot_be_entered(world, claude):
    world.state.mkdir(exist_ok=True)
    (world.state / "ledger-inbox").write_text("in the way")
    status, digest = claude.bash("make")
    assert (status, "'total' undeclared" in digest, len(digest) < 5000) == (2, True, True)
    assert json.loads(world.cli("stats", "--json").stdout)["recent"] == []
