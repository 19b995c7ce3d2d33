"""The daemon's front door and its clock: one connection per request, and one tick for every deadline."""

import asyncio
import json
import logging
import os
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from . import election, logs, protocol, ticks
from .config import DaemonConfig
from .policy import Ticket
from .protocol import Acquire, Heartbeat, Launch, Ping, Refused, Reply, Revoked
from .scheduler import Scheduler

MAX_CONNECTIONS = 200  # Above the queue's limit, and below the 256 open files that macOS allows.

_LONGEST_REVIVAL_TICKS = 60
_ACQUIRE, _HEARTBEAT = TypeAdapter(Acquire), TypeAdapter(Heartbeat)
_RETIRING = Revoked("The daemon is being replaced.")

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Connection:
    writer: asyncio.StreamWriter
    ticket: Ticket | None = None
    silent_ticks: int = 0

    def send(self, reply: Reply) -> None:
        if not self.writer.is_closing():
            self.writer.write(protocol.encode(reply))
        if isinstance(reply, Refused | Revoked):
            self.writer.close()


class Daemon:
    def __init__(self, config: DaemonConfig, office: election.Office, resident: Launch | None = None) -> None:
        """With a `resident` model the daemon was started by hand: it stays, and returns to that model."""
        self._config = config
        self._office = office
        self._resident = resident
        self._scheduler = Scheduler(config)
        self._connections: set[_Connection] = set()
        self._idle_ticks = 0
        self._revival_ticks = 1
        self._retiring = False
        self._done = asyncio.Event()

    async def run(self) -> None:
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        logging.getLogger(__package__).setLevel(logging.INFO)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._done.set)
        await asyncio.start_unix_server(
            self._serve,
            sock=self._office.listener,
            limit=protocol.MAX_MESSAGE_BYTES,
            backlog=socket.SOMAXCONN,
        )
        log.info("listening, pid %d", os.getpid())
        if self._resident:
            self._scheduler.preload(self._resident)
        try:
            while not self._done.is_set():
                try:
                    await asyncio.wait_for(self._done.wait(), ticks.TICK)
                except TimeoutError:
                    self._tick()
        finally:
            self._retiring = True
            self._scheduler.dismiss(_RETIRING, running_too=True)
            await self._scheduler.unload()
            log.info("stopped")

    def _tick(self) -> None:
        if not self._office.is_held():
            log.warning("%s was deleted or replaced", self._config.run_dir)
            self._done.set()
            return
        logs.cap(self._config.daemon_log)
        for connection in self._connections:
            connection.silent_ticks += 1
            if connection.silent_ticks > ticks.SILENT_PEER:
                connection.send(Revoked("This process was suspended for too long, and lost its turn."))
            elif connection.ticket:
                connection.send(Ping(self._scheduler.describe(connection.ticket)))
        self._scheduler.tick()
        self._idle_ticks = 0 if self._scheduler.is_busy else self._idle_ticks + 1
        is_idle = 0 < self._config.idle_seconds < self._idle_ticks * ticks.TICK
        if self._resident is None:
            if is_idle:
                self._retire()
        elif self._scheduler.launch != self._resident and (is_idle or self._is_time_to_revive()):
            self._scheduler.preload(self._resident)
            self._idle_ticks, self._revival_ticks = 0, min(2 * self._revival_ticks, _LONGEST_REVIVAL_TICKS)
        elif self._idle_ticks > _LONGEST_REVIVAL_TICKS:  # It has stayed up, so this is no crash loop.
            self._revival_ticks = 1

    def _is_time_to_revive(self) -> bool:
        """Other OpenAI clients take no lease, so nothing they do would bring a crashed sidecar back."""
        return self._scheduler.launch is None and self._idle_ticks >= self._revival_ticks

    def _retire(self) -> None:
        if not self._retiring:
            log.info("retiring")
        self._retiring = True
        self._scheduler.dismiss(_RETIRING, running_too=False)
        if not self._scheduler.is_busy:
            self._done.set()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = _Connection(writer)
        self._connections.add(connection)
        try:
            if election.peer_user(writer.get_extra_info("socket")) != os.geteuid():
                connection.send(Refused("This daemon belongs to another user."))
            elif len(self._connections) > MAX_CONNECTIONS:
                connection.send(Refused(f"{MAX_CONNECTIONS} connections are open, the limit. Try again later."))
            elif line := await reader.readline():
                await self._answer(json.loads(line), reader, connection)
        except (ValueError, RecursionError):
            connection.send(Refused(f"A message is one line of JSON, of {protocol.MAX_MESSAGE_BYTES} bytes at most."))
        except OSError:
            pass  # The client has gone.
        finally:
            self._connections.discard(connection)
            writer.close()

    async def _answer(self, message: Any, reader: asyncio.StreamReader, connection: _Connection) -> None:
        match message:
            case {"type": "Acquire", "version": int(version)} if version < protocol.VERSION:
                connection.send(Refused("llm-gateway was upgraded. Reconnect it (/mcp in Claude Code)."))
            case {"type": "Acquire", "version": int(version)} if version > protocol.VERSION:
                self._retire()
                connection.send(_RETIRING)
            case {"type": "Acquire", "version": int()}:
                await self._lease(_ACQUIRE.validate_python(message), reader, connection)
            case {"type": "Inspect"}:
                connection.send(self._status())
            case {"type": "Retire"}:
                self._retire()
            case {"type": "Stop"}:
                self._scheduler.dismiss(Refused("Ended by `llm-gateway stop`. Ask again."), running_too=True)
                self._retire()
            case _:
                raise ValueError("unknown message")

    async def _lease(self, request: Acquire, reader: asyncio.StreamReader, connection: _Connection) -> None:
        if request.launch.slots < 1 or request.launch.context < 1:
            raise ValueError("a launch that could never be granted")
        if self._retiring:
            connection.send(_RETIRING)
            return
        ticket = connection.ticket = self._scheduler.enter(request, connection.send)
        if ticket is None:
            return
        progress = 0
        try:
            with suppress(ConnectionError):
                async for line in reader:
                    connection.silent_ticks = 0
                    heartbeat = _HEARTBEAT.validate_json(line)
                    if heartbeat.progress > progress:
                        progress = heartbeat.progress
                        self._scheduler.progressed(ticket)
                    if heartbeat.failure:
                        await self._on_failure(ticket, heartbeat)
                        connection.send(Revoked(f"{heartbeat.failure} Log: {self._config.sidecar_log}"))
        finally:
            self._idle_ticks = 0
            self._scheduler.leave(ticket)
            if self._retiring:
                self._retire()

    async def _on_failure(self, ticket: Ticket, report: Heartbeat) -> None:
        works = await self._scheduler.verify(ticket, report.failure or "")
        if works and report.unreachable and self._resident is None:
            # A client in a sandbox can share our socket but not our loopback. It will start a daemon of its own.
            self._retire()

    def _status(self) -> protocol.Status:
        return replace(
            self._scheduler.status(),
            daemon_pid=os.getpid(),
            wanted_port=self._config.port,
            idle_seconds=self._config.idle_seconds,
            by_hand=self._resident is not None,
        )
