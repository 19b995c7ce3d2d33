"""No line shares a word with the question, and there is no embedding model. So only the model can pick one."""

import json
import re

from tests.support.world import text_of

QUESTION = "Which fruit?"
THINGS = ["Bananas", "Hammers", "Trains", "Violins", "Clouds", "Pencils", "Ladders", "Shoes", "Rivers", "Bricks"]
NOTES = "".join(f"{thing} were counted and put in the ledger this morning\n" for thing in THINGS)


def assert_the_model_picked_lines(text):
    assert "read every distinct line" in text
    cited = re.findall(r"notes\.txt:(\d+)\S* (.*)", text)
    assert cited, text
    assert all(NOTES.splitlines()[int(number) - 1] == line for number, line in cited)


async def test_the_real_model_finds_over_mcp_what_a_search_does_not(real, monkeypatch):
    real.write("notes.txt", NOTES)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(real.work))
    async with real.mcp() as client:
        arguments = {"question": QUESTION, "paths": ["notes.txt"], "max_chars": 500}
        assert "Nothing matches" in text_of(await client.call_tool("read_with_local_llm", arguments))
        thorough = await client.call_tool("read_with_local_llm", arguments | {"thorough": True})
    assert_the_model_picked_lines(text_of(thorough))
    assert json.loads(real.cli("stats", "--json").stdout)["tools"]["read"]["prompt_tokens"] > 150


async def test_a_small_context_gets_a_smaller_reading(real):
    real.set(ctx_size=512)
    real.write("a.txt", "".join(f"zq{n}xjkvw qzxjk pqzx gene\n" for n in range(20)))
    result = await real.read(QUESTION, "a.txt", thorough=True, max_chars=500)
    assert "read every distinct line" in result.coverage
    assert result.evidence


async def test_a_url_model_reads_too(ollama):
    ollama.write("notes.txt", NOTES)
    assert_the_model_picked_lines((await ollama.read(QUESTION, "notes.txt", thorough=True, max_chars=500)).text)
