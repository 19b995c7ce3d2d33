"""Only what Claude asked for counts, and it is charged all that it pays."""

import json
import os
import pty

import pytest

from llm_gateway.tasks.stats import stats
from tests.support.world import text_of

LOG = "".join(f"INFO request {n} was served by node {n % 7}\n" for n in range(2000))


def report(world):
    return json.loads(world.cli("stats", "--json").stdout)


@pytest.fixture
def under_claude(world, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")


def test_a_persons_use_is_listed_and_takes_nothing_from_claudes(world, monkeypatch):
    world.write("a.log", LOG)
    world.cli("overview", "a.log")
    world.cli("overview", "missing.log")
    totals = report(world)["all_time"]
    assert [totals[key] for key in ("by_person", "failed", "measured_saving", "estimated_saving")] == [2, 1, 0, 0]
    monkeypatch.setenv("CLAUDECODE", "1")
    world.cli("overview", "a.log")
    recent = report(world)["recent"]
    assert [call["asker"] for call in recent] == ["claude", "person", "person"]
    assert recent[0]["measured_saving"] < 0 < recent[0]["estimated_saving"]


def test_a_terminal_is_a_persons_even_with_claude_codes_variable(world, under_claude):
    world.write("a.log", LOG)
    keyboard, terminal = pty.openpty()
    world.cli("overview", "a.log", input=None, stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert [call["asker"] for call in report(world)["recent"]] == ["person"]


@pytest.mark.parametrize("arguments", [("-",), ("Sum it up.",)])
def test_a_refused_piped_prompt_costs_only_the_command_and_its_error(fake, under_claude, arguments):
    assert fake.cli("ask", *arguments, input="word " * 5_000_000).returncode
    (call,) = report(fake)["recent"]
    assert call["failed"]
    assert -300 < call["net_saving"] < -100


async def test_a_window_pays_for_the_instructions_and_once_for_a_definition(world):
    async with world.mcp() as client:

        async def cost():
            text = text_of(await client.call_tool("local_llm_stats"))
            return -int(text.partition("net saving ")[2].split()[0].replace(",", ""))

        first, second = await cost(), await cost()
    assert 500 < first < 1200
    assert 100 < second - first < 400  # The call before it, and its result.
    assert report(world)["all_time"]["requests"] == 0


async def test_a_call_with_bad_arguments_costs_its_text_and_its_error(world):
    async with world.mcp() as client:
        await client.call_tool("ask_local_llm", {"prompt": "word " * 800, "modle": "a"})
        assert "ask -5," in text_of(await client.call_tool("local_llm_stats"))
    (call,) = (await stats(world.window())).recent
    assert (call.asker, call.tool, call.failed) == ("claude", "ask", True)
