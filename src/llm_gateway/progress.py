"""How a task says what it is doing. Each interface shows the latest report at its own pace."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass
class Progress:
    note: str = "working"
    done: int = 0
    total: int | None = None
    _abandoned: bool = False

    def say(self, note: str) -> None:
        self.note, self.total = note, None

    def count(self, note: str, done: int, total: int | None) -> None:
        if self._abandoned:
            raise asyncio.CancelledError
        self.note, self.done, self.total = note, done, total

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Keeps the loop free for other calls' heartbeats. If cancelled, the work ends at its next `count`."""
        running = asyncio.ensure_future(asyncio.to_thread(work))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            self._abandoned = True
            await asyncio.gather(running, return_exceptions=True)  # It may be using files that our caller closes.
            raise
