"""Brings a launch up, through the failures that a second try can cure."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from . import diagnosis, gpu_memory, logs, ports, readiness
from .config import DaemonConfig
from .errors import OutOfMemoryError, SilentStartError, StartError, TransientStartError
from .protocol import Launch
from .sidecar import Sidecar, wait_for_predecessors
from .watchdog import FROZE


class Loader:
    """Owns the one sidecar, from its spawn to its exit."""

    def __init__(self, config: DaemonConfig) -> None:
        self._config = config
        self._http = readiness.http_client()
        self._is_first = True
        self.sidecar: Sidecar | None = None
        self.outgrown: Launch | None = None
        """Loaded, but ran out of memory at work: a GPU allocates some of it only on first use."""

    async def load(self, launch: Launch) -> Sidecar:
        if self._is_first:
            await wait_for_predecessors(self._config)
            self._is_first = False
        outgrown, self.outgrown = self.outgrown, None
        shortage = await gpu_memory.shortage(launch)
        if launch.fitted_arguments is None:
            return _slowed(await self._start_whole(launch), f"short of memory ({shortage})" if shortage else None)
        if shortage:
            sidecar = await self._start(launch, (*shortage.fit_flags, *launch.fitted_arguments))
            return _slowed(sidecar, f"partly on CPU ({shortage})")
        if launch != outgrown:
            with suppress(OutOfMemoryError):
                return await self._start_whole(launch)
        return _slowed(await self._start(launch, launch.fitted_arguments), "partly on CPU")

    async def unload(self) -> None:
        if self.sidecar:
            try:
                await self.sidecar.stop()
            finally:
                self.sidecar = None

    async def works(self, sidecar: Sidecar, failure: str) -> bool:
        """`failure` is what a client was told, which the engine's log may not hold yet."""
        if diagnosis.is_poisoned(failure + logs.read(self._config.sidecar_log)):
            return False
        return await readiness.is_ready(sidecar, self._http, connect_seconds=2)

    async def _start_whole(self, launch: Launch) -> Sidecar:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TransientStartError),
            stop=stop_after_attempt(3),
            wait=wait_exponential(multiplier=0.1, exp_base=10, max=1),
            reraise=True,
        )
        return await retrying(self._start, launch, launch.arguments)

    async def _start(self, launch: Launch, arguments: Sequence[str]) -> Sidecar:
        """Ends in a sidecar, or in the engine's reason. A start whose log was lost counts as no attempt."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(SilentStartError),
            stop=stop_after_attempt(diagnosis.RUNS_FOR_A_LOG),
            reraise=True,
        )
        return await retrying(self._start_once, launch, arguments)

    async def _start_once(self, launch: Launch, arguments: Sequence[str]) -> Sidecar:
        port = ports.choose(self._config)
        sidecar = self.sidecar = await Sidecar.spawn(launch, arguments, port, self._config)
        ready = asyncio.create_task(readiness.wait_until_ready(sidecar, self._http))
        ended = asyncio.create_task(sidecar.ended())
        try:
            done, _ = await asyncio.wait([ready, ended], return_when=asyncio.FIRST_COMPLETED)
        finally:
            ready.cancel()
            ended.cancel()
        log = self._config.sidecar_log
        if ended not in done:
            ready.result()
            sidecar.slowed = diagnosis.gpu_fault(logs.read(log))
            return sidecar
        await self.unload()
        if sidecar.killed_because:
            kind = TransientStartError if sidecar.killed_because == FROZE else StartError
            raise kind(
                f"llama-server {sidecar.killed_because} while loading {launch.name}. "
                f"Run `llm-gateway doctor`. Log: {log}"
            )
        raise diagnosis.failed_start(launch, logs.read(log), sidecar.process.returncode, log)


def _slowed(sidecar: Sidecar, why: str | None) -> Sidecar:
    """A GPU that did not start at all is the greater news."""
    sidecar.slowed = sidecar.slowed or why
    return sidecar
