"""The MCP interface, through a real client, on the fake engine."""

import json

from llm_gateway.server.instructions import instructions
from tests.support.world import text_of

READ_ONLY = {"ask_local_llm", "read_with_local_llm", "local_llm_health", "local_llm_stats"}


async def test_the_definitions_are_short_and_say_which_tools_only_read(fake):
    async with fake.mcp() as client:
        tools = (await client.list_tools()).tools
        assert client.instructions == instructions("full")
    assert {tool.name for tool in tools if tool.annotations and tool.annotations.read_only_hint} == READ_ONLY
    definitions = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(definitions)) + len(instructions("full")) <= 6000
    assert len(instructions("full")) < 2048


def test_the_files_policy_leaves_out_trivia_and_marks():
    assert all(words in instructions("full") for words in ("trivial", "L:"))
    assert not any(words in instructions("files") for words in ("trivial", "L:"))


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

    fake.fake_model("broken", die="E no")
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
