"""Watching processes that are not our children."""

import asyncio
from collections.abc import Sequence

import psutil

_POLL_SECONDS = 0.005


def is_alive(process: psutil.Process) -> bool:
    """A zombie is dead: in a container, nobody may ever reap it."""
    try:
        # On Linux the main thread turns zombie first, while the others still hold the port and the memory.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


async def wait_gone(processes: Sequence[psutil.Process], seconds: float) -> bool:
    for _ in range(round(seconds / _POLL_SECONDS)):
        if not any(map(is_alive, processes)):
            return True
        await asyncio.sleep(_POLL_SECONDS)
    return False
