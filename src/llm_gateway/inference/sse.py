"""Reads a stream of server-sent events."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import suppress

import httpx

_DOZE_SECONDS = 0.25
_DOZE_BYTES = 32 * 1024


async def fields(response: httpx.Response, *, doze: bool) -> AsyncIterator[tuple[bytes, bytes]]:
    """Each line's name and value.

    Waking for every token takes a core from an engine that is using them all, and stalls all its threads.
    With `doze`, the kernel wakes us only a few times a second, and at once when the server closes.
    """
    stream = response.extensions.get("network_stream") if doze else None
    connection: socket.socket | None = stream.get_extra_info("socket") if stream else None
    alarm = None
    held = b""
    try:
        alarm = _doze(connection, alarm)
        async for chunk in response.aiter_bytes():
            alarm = _doze(connection, alarm)
            # Not aiter_lines, which also splits on U+2028, and that may stand inside JSON.
            *lines, held = (held + chunk).split(b"\n")
            for line in lines:
                name, _, value = line.partition(b":")
                yield name, value.strip()
    finally:
        if alarm:
            alarm.cancel()


def _doze(connection: socket.socket | None, alarm: asyncio.TimerHandle | None) -> asyncio.TimerHandle | None:
    loop = asyncio.get_running_loop()
    if connection is None or (alarm and alarm.when() > loop.time()):
        return alarm
    _wake_at(connection, _DOZE_BYTES)
    return loop.call_later(_DOZE_SECONDS, _wake_at, connection, 1)


def _wake_at(connection: socket.socket, size: int) -> None:
    with suppress(OSError):  # It has closed.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)
