"""The MCP interface, through a real client, on the fake engine."""

import json

import pytest

from llm_gateway.server.instructions import instructions
from tests.support.world import text_of

READ_ONLY = {"ask_local_llm", "read_with_local_llm", "local_llm_health", "local_llm_stats"}


def as_claude_code_sends(tool):
    named = {"name": f"mcp__local-llm__{tool.name}", "description": tool.description}
    return json.dumps(named | {"input_schema": tool.input_schema, "defer_loading": True}, separators=(",", ":"))


async def test_the_definitions_are_short_and_say_which_tools_only_read(fake):
    async with fake.mcp() as client:
        tools = (await client.list_tools()).tools
    assert {tool.name for tool in tools if tool.annotations and tool.annotations.read_only_hint} == READ_ONLY
    longest = instructions("full", is_condensing=True)
    assert sum(len(as_claude_code_sends(tool)) for tool in tools) + len(longest) <= 6000
    assert len(longest) < 2048


def test_the_files_policy_leaves_out_trivia_and_marks():
    full, files = (instructions(policy, is_condensing=True) for policy in ("full", "files"))
    assert all(words in full for words in ("trivial", "L:", "report_review"))
    assert not any(words in files for words in ("trivial", "L:"))
    assert "report_review" in files


@pytest.mark.parametrize(("shell_prefix", "is_told"), [("/a/llm-gateway-prefix.sh", True), ("/a/other.sh", False)])
async def test_claude_is_told_to_drop_its_filters_only_where_it_gets_digests(fake, monkeypatch, shell_prefix, is_told):
    monkeypatch.setenv("CLAUDE_CODE_SHELL_PREFIX", shell_prefix)
    async with fake.mcp() as client:
        assert client.instructions == instructions("full", is_told)
        assert ("| tail" in client.instructions) == is_told


async def test_bad_input_is_explained_and_the_server_keeps_running(fake):
    cases = [
        ({"prompt": "x", "modle": "b"}, "Unknown argument modle. ask_local_llm takes: prompt,"),
        ({"prompt": "x", "model": "gpt"}, "Choose from: e2b"),
        ({"prompt": "x", "model": "e2b"}, "llm-gateway pull e2b"),
        ({"prompt": " "}, "prompt is empty"),
        ({}, "prompt: Field required"),
        ({"prompt": "x", "max_tokens": 0}, "from 1 to"),
        ({"prompt": "x", "max_tokens": "many"}, "max_tokens: Input should be a valid integer"),
        ({"prompt": "word " * 9000}, "the context holds 8192"),
    ]
    async with fake.mcp() as client:
        for arguments, cause in cases:
            result = await client.call_tool("ask_local_llm", arguments)
            assert result.is_error
            assert cause in text_of(result)
        assert text_of(await client.call_tool("ask_local_llm", {"prompt": "x"})).startswith("a says done")


async def test_a_malformed_setting_is_a_tool_error_until_it_is_mended(fake):
    config = fake.home / ".config/llm-gateway/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("ctx_size = 'big'")
    async with fake.mcp() as client:
        for tool, arguments in (("ask_local_llm", {"prompt": "x"}), ("local_llm_health", {})):
            assert "`ctx_size` in" in text_of(await client.call_tool(tool, arguments))
        config.write_text("ctx_size = 4096")
        assert not (await client.call_tool("ask_local_llm", {"prompt": "x"})).is_error


async def test_the_active_model_belongs_to_the_window(fake):
    async def speaker(client, **arguments):
        return text_of(await client.call_tool("ask_local_llm", {"prompt": "x", **arguments})).split()[0]

    fake.fake_model("broken", die="0.1 E no")
    async with fake.mcp() as one, fake.mcp() as other:
        assert (await speaker(one, model="b"), await speaker(one)) == ("b", "a")
        assert "Active model: b" in text_of(await one.call_tool("switch_local_llm_model", {"model": "B"}))
        assert (await one.call_tool("switch_local_llm_model", {"model": "broken"})).is_error
        assert (await speaker(one), await speaker(other)) == ("b", "a")


async def test_health_loads_nothing(fake):
    async with fake.mcp() as client:
        report = text_of(await client.call_tool("local_llm_health"))
    assert "stopped" in report
    assert not fake.processes()
