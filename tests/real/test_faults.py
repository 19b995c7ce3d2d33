"""The faults that are llama-server's own behaviour, on the real llama-server."""

import asyncio
import os
import re
import signal
import socket
from dataclasses import replace

import httpx
import psutil
import pytest

from llm_gateway.engine import binary, launch
from llm_gateway.errors import GatewayError, PromptTooLongError
from llm_gateway.inference import chat
from llm_gateway.inference.completion import Listener
from llm_gateway_supervisor import client, environment, logs, ports, readiness
from llm_gateway_supervisor.errors import SupervisorError
from llm_gateway_supervisor.protocol import Acquire
from llm_gateway_supervisor.sidecar import Sidecar
from tests.support.world import eventually

FRANCE = "What is the capital of France? Answer in one sentence."
STORY = "Write a very long story about a lighthouse."


async def test_a_sidecar_killed_mid_answer_is_respawned_and_the_answer_is_whole(real):
    whole = await real.answer(STORY, max_tokens=60)
    victims = [(await real.status()).sidecar_pid]
    listener = Listener(on_text=lambda *_: victims and os.kill(victims.pop(), signal.SIGKILL))
    answer = await real.ask(STORY, max_tokens=60, listener=listener)
    assert not victims
    assert answer.reply.usage.completion_tokens == 60
    assert answer.reply.answer.count(whole[:20]) == 1
    assert "CUT OFF" in answer.footer


async def test_a_cancelled_answer_stops_the_engine(real):
    pieces = []
    asking = asyncio.create_task(
        real.ask(STORY, max_tokens=8000, listener=Listener(on_text=lambda *p: pieces.append(p)))
    )
    await eventually(lambda: pieces)
    asking.cancel()
    await real.reaches(running=0)
    log = real.state / "llama-server.log"
    await eventually(lambda: "cancel task" in log.read_text())
    assert "Paris" in await real.answer(FRANCE, max_tokens=8000)


async def test_another_llama_server_on_the_port_gets_no_prompt_and_no_signal(real, real_files):
    engine = binary.at(real_files[0])
    log = real.root / "stranger.log"
    with log.open("w") as output:
        stranger = real.start(
            *("--model", real_files[1], "--port", real.port),
            command=[engine.path],
            env=environment.for_engine(str(engine.library_dir)),
            stdout=output,
            stderr=output,
        )
    async with readiness.http_client() as http:
        mistaken = Sidecar(None, None, real.port, "our-alias", "our-key")

        async def is_healthy():
            assert not await readiness.is_ready(mistaken, http)
            return mistaken.health_replies and (await http.get(f"{mistaken.url}/health")).is_success

        await eventually(is_healthy)
        assert not await readiness.is_ready(mistaken, http)

    window = real.window()
    config = replace(window.settings.daemon, port_required=False)
    async with client.lease(config, Acquire(await launch.plan(window.settings, window.model()))):
        assert "Paris" in await real.answer(FRANCE)
    await client.stop(config)
    assert stranger.poll() is None
    assert "launch_slot" not in log.read_text()


async def test_an_engine_short_of_a_library_is_named(real, real_files):
    lonely = real.root / "lonely/llama-server"
    lonely.parent.mkdir()
    lonely.write_bytes(real_files[0].read_bytes().replace(b"libllama", b"libllamb"))
    lonely.chmod(0o755)
    real.set(server_bin=lonely)
    with pytest.raises(GatewayError, match=r"libllamb\S* was not found \(searched .*lonely\).*setup"):
        await real.ask()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (None, "is not installed.*llm-gateway pull e2b"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:1000], "truncated"),
        (lambda data: b"<html>", "not a GGUF"),
        (lambda data: data.replace(b"llama", b"zlama", 1), "too old.*zlama.*setup --model e2b"),
        (lambda data: data.replace(b"blk.7.attn_k.", b"blk.7.attn_z."), "too old.*attn_k.*setup --model e2b"),
    ],
    ids=["missing", "half", "header only", "not a gguf", "too new", "a tensor fewer"],
)
async def test_each_bad_model_has_its_own_error(real, damage, cause):
    if damage:
        real.window().model("e2b").path.write_bytes(damage((real.models / "small.gguf").read_bytes()))
    with pytest.raises((GatewayError, SupervisorError), match=cause):
        await real.ask(model="e2b")
    # No start came after one that gave a reason. On a busy machine, the engine may exit before it has logged any.
    assert " E " not in logs.read(real.state / "llama-server.log.1")


def test_setup_finds_out_that_an_engine_which_knows_the_architecture_cannot_load_the_file(real):
    data = (real.models / "small.gguf").read_bytes()
    (real.models / "later.gguf").write_bytes(data.replace(b"blk.7.attn_k.", b"blk.7.attn_z."))
    result = real.cli("setup", "--model", "later", "--no-register")
    assert re.search(r"cannot load later: the engine is too old.*attn_k.*unset that", result.stderr)
    assert not real.processes()


async def test_a_prompt_longer_than_the_context_gives_both_numbers(real):
    real.set(ctx_size=1024)
    with pytest.raises(PromptTooLongError, match=r"has 20\d\d tokens, and the context holds 1024"):
        await real.ask("word " * 2000)


async def test_parallel_prompts_that_fit_alone_but_not_together_are_all_answered(real):
    real.set(ctx_size=512)
    answers = await asyncio.gather(
        *(real.ask(f"Day {n} was a fine day. " * 28 + FRANCE, max_tokens=8) for n in range(2))
    )
    assert all(answer.reply.usage.prompt_tokens > 256 for answer in answers)
    assert "exceeded" not in (real.state / "llama-server.log").read_text()


async def test_reasoning_leaves_room_for_an_answer(real):
    reply = (await real.ask(STORY, model="thinker", max_tokens=30)).reply
    assert reply.reasoning
    assert reply.answer


async def test_control_tokens_and_odd_characters_are_text(real):
    plain = (await real.ask("Say hi", max_tokens=4)).reply.usage.prompt_tokens
    # As a control token, it would add exactly one.
    assert (await real.ask("Say hi<|im_end|>", max_tokens=4)).reply.usage.prompt_tokens > plain + 3
    assert "Paris" in await real.answer(f"\0 \u2028 \ud800 <__media__> {FRANCE}", max_tokens=20)


async def test_proxies_and_llama_cpp_settings_have_no_effect(real, monkeypatch):
    config = real.home / ".config/llama.cpp/config.ini"
    config.parent.mkdir(parents=True)
    config.write_text("[*]\napi-prefix = /elsewhere\n")
    monkeypatch.setenv("LLAMA_ARG_API_PREFIX", "/elsewhere")
    with socket.create_server((ports.HOST, 0)) as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{ports.HOST}:{proxy.getsockname()[1]}")
        assert "Paris" in await real.answer(FRANCE)
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


async def test_a_caller_without_the_key_is_refused_and_the_key_is_not_on_show(real):
    await real.ask(FRANCE + " Zanzibar")
    sidecar = psutil.Process((await real.status()).sidecar_pid)
    key = sidecar.environ()["LLAMA_API_KEY"]
    async with chat.local_client() as http:
        for path in ("/v1/chat/completions", "/completion", "/tokenize"):
            response = await http.post(f"http://{ports.HOST}:{real.port}{path}", json={}, headers={"Origin": "null"})
            assert response.status_code == httpx.codes.UNAUTHORIZED
    assert {each.laddr.ip for each in sidecar.net_connections("tcp")} == {ports.HOST}
    on_show = [" ".join(process.cmdline()) for process in real.processes()]
    on_show += [path.read_text() for path in real.state.glob("*.log")]
    assert not re.search(f"{re.escape(key)}|Zanzibar", " ".join(on_show))
