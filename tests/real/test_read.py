import json

from tests.support.world import text_of

LOG = "".join(f"step {n} went well\n" for n in range(900)) + "main.c:7: error: 'total' undeclared\n"
EVIDENCE = "build.log:901: main.c:7: error: 'total' undeclared"


async def test_the_real_model_reads_over_mcp(real, monkeypatch):
    real.write("build.log", LOG)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(real.work))
    async with real.mcp() as client:
        text = text_of(await client.call_tool("read_with_local_llm", {"question": "Why?", "paths": ["build.log"]}))
    assert text.startswith("[Local model's answer")
    assert EVIDENCE in text
    assert 0 < json.loads(real.cli("stats", "--json").stdout)["tools"]["read"]["prompt_tokens"] <= 3000


async def test_a_small_context_gets_a_smaller_reading(real):
    real.set(ctx_size=512)
    real.write("a.txt", "".join(f"zq{n}xjkvw qzxjk pqzx gene\n" for n in range(900)))
    assert (await real.read("Which gene?", "a.txt")).evidence


async def test_a_url_model_reads_too(ollama):
    ollama.write("build.log", LOG)
    assert EVIDENCE in (await ollama.read("Why?", "build.log")).text
