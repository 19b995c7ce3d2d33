"""The client's end of one connection to the daemon."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from . import election, protocol, ticks
from .config import DaemonConfig
from .errors import SupervisorError


class Connection(asyncio.Protocol):
    """The daemon closes right after its last message, so a late write of ours fails with that message unread.

    asyncio's streams would drop it, and raise. Here such an error only ends the replies, after the last of them.
    """

    _transport: asyncio.Transport

    def __init__(self, dialled: socket.socket) -> None:
        self._socket = dialled
        self._replies = asyncio.StreamReader()

    @classmethod
    async def open(cls, config: DaemonConfig) -> Self | None:
        """None if no daemon is listening."""
        if not (dialled := election.dial(config)):
            return None
        connection = cls(dialled)
        connection._transport, _ = await asyncio.get_running_loop().create_unix_connection(
            lambda: connection, sock=dialled
        )
        return connection

    @property
    def daemon_pid(self) -> int:
        return election.peer_process(self._socket)

    def send(self, message: protocol.Request) -> None:
        if not self._transport.is_closing():
            self._transport.write(protocol.encode(message))

    async def receive(
        self, patience: int = ticks.SILENT_PEER, progress: Callable[[], int] = int
    ) -> protocol.Reply | None:
        """The next reply, or None if the daemon has gone. Silence is borne while `progress` grows."""
        silent, seen = 0, progress()
        while silent < patience:
            with suppress(TimeoutError):
                async with asyncio.timeout(ticks.TICK):
                    line = await self._replies.readline()
                return protocol.decode_reply(line) if line.endswith(b"\n") else None
            silent = silent + 1 if seen == progress() else 0
            seen = progress()
        raise SupervisorError("The llm-gateway daemon is not responding. Run `llm-gateway stop`, then try again.")

    def close(self) -> None:
        self._transport.close()

    def data_received(self, data: bytes) -> None:
        self._replies.feed_data(data)

    def eof_received(self) -> bool:
        self._replies.feed_eof()
        return True  # The socket stays open until `close`, for `daemon_pid`.

    def connection_lost(self, exc: Exception | None) -> None:
        with suppress(OSError):
            while exc and (unread := self._socket.recv(protocol.MAX_MESSAGE_BYTES)):
                self._replies.feed_data(unread)
        self._replies.feed_eof()
