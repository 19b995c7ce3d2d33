"""How a task says what it is doing. Each interface shows the latest report at its own pace."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

_MARK_SECONDS = 1
_MARKS = 30


def roughly(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s"
    return f"about {seconds / 60:.0f} min" if seconds < 90 * 60 else f"about {seconds / 3600:.1f} h"


class Pace:
    """How fast one count has lately been going. It is told the time."""

    def __init__(self, now: float, done: int) -> None:
        self.began = now
        self._marks = deque([(now, done)], _MARKS)

    def mark(self, now: float, done: int) -> None:
        if now - self._marks[-1][0] >= _MARK_SECONDS:
            self._marks.append((now, done))

    def seconds_for(self, count: int) -> float | None:
        marks = list(self._marks)
        # The first stretch is the least typical: a resumed run races through what it has done before.
        (start, first), (end, last) = marks[min(1, len(marks) - 1)], marks[-1]
        return count * (end - start) / (last - first) if last > first else None


@dataclass
class Progress:
    note: str = "working"
    done: int = 0
    total: int | None = None
    size: str | None = None
    """Of the whole job, such as "1,500 rows". A job that has one is reported with `text`."""
    seconds_each: float = 0
    """What an earlier run found. It gives the time left until this one has a pace of its own."""
    paces: dict[str, Pace] = field(default_factory=dict)
    """For each note that has been counted under."""
    _abandoned: bool = False

    @property
    def text(self) -> str:
        note, done, total = self.note, self.done, self.total
        if not total:
            return f"{note} ({self.size})"
        left = self.paces[note].seconds_for(total - done) if note in self.paces else None
        left = left or self.seconds_each * (total - done)
        return f"{note}: {done:,} of {total:,}" + (f", {roughly(left)} left" if left else "")

    def say(self, note: str) -> None:
        self.note, self.total = note, None

    def count(self, note: str, done: int, total: int | None) -> None:
        if self._abandoned:
            raise asyncio.CancelledError
        self.note, self.done, self.total = note, done, total
        if self.size and total:
            now = time.monotonic()
            if note not in self.paces:
                self.paces[note] = Pace(now, done)
            self.paces[note].mark(now, done)

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Keeps the loop free for other calls' heartbeats. If cancelled, the work ends at its next `count`."""
        running = asyncio.ensure_future(asyncio.to_thread(work))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            self._abandoned = True
            await asyncio.gather(running, return_exceptions=True)  # It may be using files that our caller closes.
            raise
