"""One llama-server process, which cannot outlive the daemon."""

import asyncio
import hashlib
import os
import secrets
import signal
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import psutil

from . import cores, guard, logs, processes
from .config import DaemonConfig
from .errors import StartError
from .ports import HOST
from .protocol import Launch

_GRACE_SECONDS = 2
_PREDECESSOR_SECONDS = 10


@dataclass
class Sidecar:
    process: Process
    guard: Process
    port: int
    alias: str
    key: str
    slowed: str | None = None
    health_replies: int = 0
    was_killed: bool = False
    killed_because: str | None = None

    @classmethod
    async def spawn(cls, launch: Launch, arguments: Sequence[str], port: int, config: DaemonConfig) -> Self:
        alias = _alias_prefix(config) + secrets.token_hex(8)
        key = config.api_key or secrets.token_urlsafe(32)
        leader = await asyncio.create_subprocess_exec(
            *guard.command("KILL"), stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env={}, process_group=0
        )
        try:
            with logs.open_fresh(config.sidecar_log) as log:
                process = await asyncio.create_subprocess_exec(
                    launch.binary,
                    *cores.thread_flags(),  # First, so that a model's own flags override it.
                    *arguments,
                    *("--host", HOST, "--port", str(port), "--alias", alias),
                    env=launch.environment | {"LLAMA_API_KEY": key},
                    cwd="/",  # ggml also looks for back ends to load in the current folder.
                    stdin=DEVNULL,
                    stdout=log,
                    stderr=STDOUT,
                    process_group=leader.pid,
                )
        except BaseException as error:
            await _dismiss(leader)
            if isinstance(error, OSError | ValueError):
                raise StartError(f"{launch.binary} cannot be run: {error}. Run `llm-gateway doctor`.") from error
            raise
        return cls(process, leader, port, alias, key)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(sum(process.cpu_times()[:2]) for process in self._family())
        return 0.0

    def _family(self) -> list[psutil.Process]:
        """The process and its descendants, since what we ran may be a wrapper script."""
        with suppress(psutil.Error):
            if self.process.returncode is None:
                process = psutil.Process(self.process.pid)
                return [process, *process.children(recursive=True)]
        return []

    async def ended(self) -> None:
        """Wait until the engine exits, or its guard does: an unguarded engine could be orphaned."""
        exits = [asyncio.create_task(process.wait()) for process in (self.process, self.guard)]
        try:
            await asyncio.wait(exits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for each in exits:
                each.cancel()

    def kill(self, because: str | None) -> None:
        self.was_killed = True
        self.killed_because = because
        self._signal(signal.SIGKILL)

    async def stop(self) -> None:
        """Return only when the process is gone, even if cancelled: the next one needs its port and memory."""
        stopping = asyncio.create_task(self._stop())
        try:
            await asyncio.shield(stopping)
        finally:
            await stopping

    async def _stop(self) -> None:
        descendants = self._family()[1:]
        self._signal(signal.SIGTERM)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.process.wait(), _GRACE_SECONDS)
        self.kill(self.killed_because)
        await self.process.wait()
        await processes.wait_gone(descendants, _PREDECESSOR_SECONDS)
        await _dismiss(self.guard)

    def _signal(self, number: int) -> None:
        # While either process is alive, the group's id cannot have passed to a stranger.
        if self.process.returncode is None or self.guard.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS: EPERM for a group of zombies.
                os.killpg(self.guard.pid, number)


async def wait_for_predecessors(config: DaemonConfig) -> None:
    """Give the sidecar of an earlier daemon time to go. It is not ours to signal."""
    prefix = _alias_prefix(config)
    earlier = [
        process
        for process in psutil.process_iter(["cmdline"])
        if any(word.startswith(prefix) for word in process.info["cmdline"] or ())
    ]
    await processes.wait_gone(earlier, _PREDECESSOR_SECONDS)


def _alias_prefix(config: DaemonConfig) -> str:
    return f"llm-gateway-{hashlib.sha256(os.fsencode(config.state_dir)).hexdigest()[:8]}-"


async def _dismiss(leader: Process) -> None:
    assert leader.stdin
    leader.stdin.close()
    await leader.wait()
