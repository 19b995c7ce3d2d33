"""Other programs, other users and garbage."""

import asyncio
import json
import os
import socket
import stat
from contextlib import AsyncExitStack
from dataclasses import replace

import psutil
import pytest

from llm_gateway import settings
from llm_gateway.engine import launch
from llm_gateway.errors import PromptTooLongError
from llm_gateway_supervisor import client, election, protocol
from llm_gateway_supervisor.config import DaemonConfig
from llm_gateway_supervisor.connection import Connection
from llm_gateway_supervisor.daemon import Daemon
from llm_gateway_supervisor.errors import LeaseLostError, SupervisorError
from llm_gateway_supervisor.scheduler import MAX_WAITING
from tests.support.world import eventually


async def wanted(world):
    window = world.window()
    return protocol.Acquire(await launch.plan(window.settings, window.model()))


@pytest.fixture
def stranger(fake):
    with socket.create_server(("127.0.0.1", fake.port)) as listener:
        listener.setblocking(False)
        yield
        with pytest.raises(BlockingIOError):  # Nobody has so much as connected.
            listener.accept()


@pytest.mark.usefixtures("stranger")
async def test_a_taken_default_port_is_left_for_a_free_one_and_status_says_so(fake):
    config = replace(settings.load().daemon, port_required=False)
    async with client.lease(config, await wanted(fake)) as lease:
        assert not lease.grant.url.endswith(f":{fake.port}")
    assert f"port {fake.port} is taken" in fake.cli("status").stdout


@pytest.mark.usefixtures("stranger")
async def test_a_taken_chosen_port_is_an_error_naming_the_holder(fake):
    with pytest.raises(SupervisorError, match=rf"Port {fake.port}.*pid {os.getpid()}"):
        await fake.ask()


async def test_no_key_proxy_or_engine_variable_reaches_the_daemon_or_the_sidecar(fake, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "HTTP_PROXY", "LLAMA_ARG_CTX_SIZE", "AIP_MODE"):
        monkeypatch.setenv(name, "leaked")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    await fake.ask()
    daemon = psutil.Process((await fake.status()).daemon_pid)
    for variables in (daemon.environ(), fake.journal("spawn")[0]["environment"]):
        assert "leaked" not in variables.values()
        assert variables["CUDA_VISIBLE_DEVICES"] == "1"


async def test_the_socket_is_private_even_in_a_shared_folder(fake):
    (fake.state / "run").mkdir(0o777, parents=True)
    await fake.ask()
    assert stat.S_IMODE((fake.state / "run").stat().st_mode) == 0o700


async def test_another_user_is_refused_on_the_socket(world, monkeypatch):
    config = DaemonConfig(world.state, world.port)
    serving = asyncio.create_task(Daemon(config, election.try_to_win(config)).run())
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)  # The kernel still reports our real id.
    with pytest.raises(SupervisorError, match="another user"):
        await client.status(config)
    serving.cancel()


async def test_garbage_on_the_socket_never_takes_the_daemon_down(fake):
    await fake.ask()
    before = await fake.status()
    good = json.loads(protocol.encode(await wanted(fake)))
    lines = [b"\xff\0", b"", b"[]", b"null", b'{"type": 1}', b"[" * 60_000, b"x" * (protocol.MAX_MESSAGE_BYTES + 1)]
    for change in ({"launch": 3}, {"tokens": "many"}, {"version": None}, {"launch": good["launch"] | {"slots": 0}}):
        lines.append(json.dumps(good | change).encode())
    lines.append(protocol.encode(await wanted(fake)) + b"not a heartbeat")
    for line in lines:
        reader, writer = await asyncio.open_unix_connection(sock=election.dial(settings.load().daemon))
        writer.write(line + b"\n")
        assert str(protocol.MAX_MESSAGE_BYTES).encode() in await reader.readuntil(b"at most")
        writer.close()
    assert await fake.reaches(running=0) == before


async def test_a_connection_that_says_nothing_is_dropped(fake):
    fake.hurry()
    await fake.ask()
    connection = await Connection.open(settings.load().daemon)
    assert isinstance(await connection.receive(), protocol.Revoked)
    connection.close()


async def test_a_full_queue_refuses_at_once(fake):
    config, request = settings.load().daemon, replace(await wanted(fake), tokens=10**9)
    async with client.lease(config, request), AsyncExitStack() as stack:
        for _ in range(MAX_WAITING):
            connection = await Connection.open(config)
            stack.callback(connection.close)
            connection.send(request)
        await fake.reaches(waiting=MAX_WAITING)
        with pytest.raises(SupervisorError, match=f"{MAX_WAITING} requests are already waiting"):
            await fake.ask()
    assert await fake.answer() == "a says done"


async def test_a_huge_prompt_is_refused_before_anything_starts(fake):
    with pytest.raises(PromptTooLongError, match="the limit is 4194304"):
        await fake.ask("x" * 5_000_000)
    assert not fake.processes()


async def test_a_daemon_whose_sidecar_a_client_cannot_reach_makes_way(fake):
    """As when Claude Code runs in a sandbox that shares the home folder, but not the loopback interface."""
    with pytest.raises(LeaseLostError):
        async with client.lease(settings.load().daemon, await wanted(fake)) as lease:
            await lease.fail("Connection refused.", unreachable=True)
    await eventually(lambda: not fake.processes())
