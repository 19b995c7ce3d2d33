import json

from tests.support.world import text_of

LOG = "".join(f"step {n} went well\n" for n in range(60)) + "main.c:7: error: 'total' undeclared\n"
EVIDENCE = "build.log:61: main.c:7: error: 'total' undeclared"


async def test_the_real_model_reads_over_mcp(real, monkeypatch):
    real.write("build.log", LOG)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(real.work))
    async with real.mcp() as client:
        arguments = {"question": "Why?", "paths": ["build.log"], "thorough": True, "max_chars": 800}
        text = text_of(await client.call_tool("read_with_local_llm", arguments))
    assert "read every distinct line" in text
    assert EVIDENCE in text
    assert json.loads(real.cli("stats", "--json").stdout)["tools"]["read"]["prompt_tokens"] > 300


async def test_a_small_context_gets_a_smaller_reading(real):
    real.set(ctx_size=512)
    real.write("a.txt", "".join(f"zq{n}xjkvw qzxjk pqzx gene\n" for n in range(50)))
    result = await real.read("Which gene?", "a.txt", thorough=True, max_chars=1000)
    assert "read every distinct line" in result.coverage


async def test_a_url_model_reads_too(ollama):
    ollama.write("build.log", LOG)
    result = await ollama.read("Why?", "build.log", thorough=True, max_chars=800)
    assert EVIDENCE in result.text
    assert "read every distinct line" in result.coverage
