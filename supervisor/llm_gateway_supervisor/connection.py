"""The client's end of one connection to the daemon."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from . import election, protocol, ticks
from .config import DaemonConfig
from .errors import SupervisorError


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def open(cls, config: DaemonConfig) -> Self | None:
        """None if no daemon is listening."""
        socket = election.dial(config)
        return cls(*await asyncio.open_unix_connection(sock=socket)) if socket else None

    @property
    def daemon_pid(self) -> int:
        return election.peer_process(self._writer.get_extra_info("socket"))

    def send(self, message: protocol.Request) -> None:
        if not self._writer.is_closing():
            self._writer.write(protocol.encode(message))

    async def receive(
        self, patience: int = ticks.SILENT_PEER, progress: Callable[[], int] = int
    ) -> protocol.Reply | None:
        """The next reply, or None if the daemon has gone. Silence is borne while `progress` grows."""
        silent, seen = 0, progress()
        while silent < patience:
            with suppress(TimeoutError):
                try:
                    async with asyncio.timeout(ticks.TICK):
                        line = await self._reader.readline()
                except ConnectionError:
                    return None
                return protocol.decode_reply(line) if line.endswith(b"\n") else None
            silent = silent + 1 if seen == progress() else 0
            seen = progress()
        raise SupervisorError("The llm-gateway daemon is not responding. Run `llm-gateway stop`, then try again.")

    def close(self) -> None:
        self._writer.close()
