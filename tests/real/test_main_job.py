"""The real engine and a real model, through a real MCP client."""

import json
import re
import shutil
import subprocess

import psutil
import pytest

from llm_gateway.engine import binary
from tests.support.world import text_of

FRANCE = "What is the capital of France? Answer in one sentence."


async def ask(client, prompt=FRANCE, **arguments):
    result = await client.call_tool("ask_local_llm", {"prompt": prompt, "max_tokens": 40, **arguments})
    assert not result.is_error, text_of(result)
    return text_of(result)


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_a_window_asks_switches_reviews_and_stops(real, mode, version):
    async with real.mcp(mode=mode) as client:
        assert client.protocol_version == version
        answer = await ask(client)
        assert "Paris" in answer  # A wrong conversion would still load, and write fluent nonsense.
        first = await real.status()
        await ask(client)
        assert (await real.status()).sidecar_pid == first.sidecar_pid

        await client.call_tool("switch_local_llm_model", {"model": "thinker"})
        assert not psutil.pid_exists(first.sidecar_pid)
        assert "| small |" in await ask(client, model="small")
        assert "| thinker |" in await ask(client, think=False)

        request_id = re.search(r"\[id (\w+)", answer)[1]
        assert request_id in text_of(
            await client.call_tool("report_review", {"had_errors": False, "request_id": request_id})
        )
        assert "This window: 4 requests" in text_of(await client.call_tool("local_llm_stats"))
        assert "ready: thinker" in text_of(await client.call_tool("local_llm_health"))

    family = psutil.Process(first.daemon_pid).children()
    assert real.cli("stop").returncode == 0
    assert not real.processes()
    assert not any(process.is_running() for process in family)


async def test_real_reasoning_is_shown_only_when_asked_for(real):
    essay = "Write a long story about a lighthouse."
    async with real.mcp() as client:
        shown = await ask(client, essay, model="thinker", include_reasoning=True, max_tokens=24)
        hidden = await ask(client, essay, model="thinker", max_tokens=24)
    assert re.match(r"\[Reasoning\]\n.+\n\[Answer\]\n.+", shown, re.DOTALL)
    assert "[Reasoning]" not in hidden
    assert "<think>" not in shown + hidden


def test_a_moved_engine_with_a_dead_runpath_works(real, real_files):
    """The old tool's layout: the binary alone in bin/, and its libraries where it was built."""
    engine = binary.at(real_files[0])
    libraries = real.project / "vendor/llama.cpp/build/bin"
    libraries.parent.mkdir(parents=True)
    libraries.symlink_to(engine.library_dir)
    moved = real.project / "bin/llama-server"
    moved.parent.mkdir()
    # A build from source has an absolute RUNPATH, which moving alone would not kill.
    folder = bytes(engine.library_dir)
    moved.write_bytes(engine.path.read_bytes().replace(folder, b"/" + b"x" * (len(folder) - 1)))
    shutil.copymode(engine.path, moved)
    assert subprocess.run([moved, "--version"], capture_output=True, env={}).returncode != 0

    real.set(server_bin="")
    assert "Paris" in json.loads(real.cli("ask", FRANCE, "--json", "--max-tokens", 40).stdout)["answer"]
