"""The URL kind of model, on a real Ollama."""

import pytest

from llm_gateway.errors import PromptTooLongError
from tests.support.world import text_of


async def test_a_url_model_is_switched_to_asked_and_checked(ollama):
    async with ollama.mcp() as client:
        assert "It has: smol" in text_of(await client.call_tool("switch_local_llm_model", {"model": "absent"}))
        assert not (await client.call_tool("switch_local_llm_model", {"model": "remote"})).is_error
        question = {"prompt": "What is the capital of France?", "max_tokens": 30}
        assert "Paris" in text_of(await client.call_tool("ask_local_llm", question))
        assert "remote answers at" in text_of(await client.call_tool("local_llm_health"))
    assert not ollama.processes()


async def test_a_prompt_that_ollama_silently_cuts_is_an_error(shallow, ollama):
    with pytest.raises(PromptTooLongError, match="512 tokens"):
        await ollama.ask("It was a fine day. " * 125, max_tokens=2)


async def test_a_row_for_which_ollama_drops_the_examples_is_an_error(shallow, ollama):
    entries = ollama.models / "models.toml"
    entries.write_text(entries.read_text().replace("[remote]", "[remote]\ncontext = 512"))
    ollama.write("examples.csv", "input,output\n" + f"{'The sun shone. ' * 18},dry\n" * 2)
    ollama.write("in.txt", "It rained.\n" + "It rained all day. " * 75)
    await ollama.batch("in.txt", labels=["dry", "wet"], examples="examples.csv")
    assert [row["error"][:8] for row in ollama.rows()] == ["", "too long"]
