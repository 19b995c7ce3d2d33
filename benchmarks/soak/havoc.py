"""Kills and freezes at random, and only processes that this run has started."""

import asyncio
import random
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from llm_gateway_supervisor import ticks
from llm_gateway_supervisor.processes import is_alive

HANG_SECONDS = 300

_SHARED = {"sidecar": "--alias", "daemon": "llm_gateway_supervisor"}  # Each with a word of its command line.
_CHILDREN = {"client": "serve", "batch": "batch", "write": "write"}


class Havoc:
    def __init__(self, state_dir: Path, rng: random.Random, pause: float, counts: dict[str, int], clients: int) -> None:
        self.state_dir, self.random, self.pause, self.counts = state_dir, rng, pause, counts
        self.clients = clients
        self.seen: set[psutil.Process] = set()
        self.hits: list[tuple[float, int | str | None]] = []  # When, and which client or chore; None hits them all.
        self.killed_clients: set[int] = set()

    def hits_since(self, started: float, who: int | str) -> int:
        """A fault just before the start may still be in effect."""
        return sum(at > started - 0.5 and victim in (None, who) for at, victim in self.hits)

    async def wreak(self, targets: list[str], goes_on: Callable[[], bool]) -> None:
        async with asyncio.TaskGroup() as freezes:
            while True:
                await asyncio.sleep(self.pause * self.random.uniform(0.2, 1.8))
                if not goes_on():
                    return
                target, freeze = self.random.choice(targets), self.random.random() < 0.35
                number = self.random.randrange(self.clients) if target == "client" else None
                for victim in self.find(target, number)[:1]:
                    name = f"{target} {'frozen' if freeze else 'killed'}"
                    self.counts[name] = self.counts.get(name, 0) + 1
                    self.hits.append((time.monotonic(), number if target in (*_SHARED, "client") else target))
                    if number is not None and not freeze:
                        self.killed_clients.add(number)
                    with suppress(psutil.NoSuchProcess):
                        victim.send_signal(signal.SIGSTOP if freeze else signal.SIGKILL)
                    if freeze and target in _CHILDREN:
                        freezes.create_task(self.thaw(victim, self.random.choice([3, 2 * ticks.SILENT_PEER]), goes_on))
                    elif freeze and target == "daemon":
                        # For longer than this, the promise is a clear error, and the tests check that.
                        await self.thaw(victim, self.random.uniform(1, ticks.SILENT_PEER / 2), goes_on)

    async def thaw(self, victim: psutil.Process, after_ticks: float, goes_on: Callable[[], bool]) -> None:
        ends = time.monotonic() + after_ticks * ticks.TICK
        while goes_on() and time.monotonic() < ends:
            await asyncio.sleep(0.05)
        with suppress(psutil.NoSuchProcess):
            victim.resume()

    def find(self, target: str, number: int | None = None) -> list[psutil.Process]:
        found = []
        for process in psutil.Process().children() if target in _CHILDREN else self.ours():
            with suppress(psutil.Error):
                is_chosen = number is None or process.environ().get("SOAK_CLIENT") == str(number)
                if (_SHARED | _CHILDREN)[target] in process.cmdline() and is_chosen:
                    found.append(process)
        return found

    def ours(self) -> list[psutil.Process]:
        """The daemons on our own state folder, and whatever they have ever started."""
        for process in psutil.process_iter(["cmdline"]):
            if str(self.state_dir) in (process.info["cmdline"] or ()):
                with suppress(psutil.Error):
                    self.seen |= {process, *process.children()}
        self.seen = set(filter(is_alive, self.seen))
        return list(self.seen)
