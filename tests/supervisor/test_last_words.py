"""The daemon closes right after its last message. That message arrives, whatever the client does meanwhile."""

import asyncio
import json
import time
from contextlib import closing

import pytest

from llm_gateway import settings
from llm_gateway.engine import launch
from llm_gateway.errors import GatewayError
from llm_gateway_supervisor import client, election, protocol
from llm_gateway_supervisor.config import DaemonConfig
from llm_gateway_supervisor.connection import Connection
from llm_gateway_supervisor.protocol import Granted, Heartbeat, Ping, Refused, Revoked, Status


@pytest.mark.parametrize("last", [Refused("no"), Revoked("over"), Status("ready")], ids=lambda m: type(m).__name__)
@pytest.mark.parametrize("writes", ["before the close, unread", "after the close"])
async def test_the_last_message_arrives_whenever_the_client_writes(world, last, writes):
    config = DaemonConfig(world.state, world.port)
    with election.try_to_win(config).listener as listener, closing(await Connection.open(config)) as connection:
        with listener.accept()[0] as daemon:
            if writes.startswith("before"):
                connection.send(Heartbeat(0))
            daemon.sendall(protocol.encode(Ping("")) + protocol.encode(last))
        if writes.startswith("after"):
            connection.send(Heartbeat(0))
        for _ in range(5):  # The loop meets the error before anyone asks for a reply.
            await asyncio.sleep(0)
        assert [await connection.receive() for _ in range(3)] == [Ping(""), last, None]


async def test_a_client_that_reports_a_crash_late_still_gets_the_diagnosis(fake, monkeypatch):
    send = Connection.send

    def send_late(connection, message):
        # Blocks the loop, as a busy machine would, until the daemon has spoken and closed.
        while getattr(message, "failure", None) and state() != "failed":
            time.sleep(0.02)
        send(connection, message)

    def state():
        return json.loads(fake.cli("status", "--json").stdout)["state"]

    monkeypatch.setattr(Connection, "send", send_late)
    fake.set(ngl=99)
    with pytest.raises(GatewayError, match="ran out of memory"):
        await fake.ask("outgrow")


async def test_releases_that_differ_only_in_a_launchs_optional_fields_share_a_daemon(fake):
    await fake.ask()
    config, window = settings.load().daemon, fake.window()
    request = json.loads(protocol.encode(protocol.Acquire(await launch.plan(window.settings, window.model()))))
    del request["launch"]["needs"]
    request["launch"]["from_a_later_release"] = 1
    reader, writer = await asyncio.open_unix_connection(sock=election.dial(config))
    with closing(writer):
        writer.write(json.dumps(request).encode() + b"\n")
        assert isinstance(protocol.decode_reply(await reader.readline()), Granted)
        assert (await client.status(config)).running
    assert len(fake.journal("spawn")) == 1
