"""Carries out the policy. Every event arrives on one loop, and ends in `_advance`."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable

from . import diagnosis, logs, read_ahead, ticks
from .config import DaemonConfig
from .errors import OutOfMemoryError, StartError
from .loader import Loader
from .policy import Grant, Policy, Ticket
from .protocol import Acquire, Granted, Launch, Refused, Reply, Revoked, State, Status
from .sidecar import Sidecar
from .watchdog import Watchdog

MAX_WAITING = 128

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, config: DaemonConfig) -> None:
        self._config = config
        self._policy = Policy()
        self._loader = Loader(config)
        self._senders: dict[Ticket, Callable[[Reply], None]] = {}
        self._life: asyncio.Task[None] | None = None
        self._lives: set[asyncio.Task[None]] = set()
        self._one_sidecar = asyncio.Lock()
        self._ready: Sidecar | None = None
        self._failure: str | None = None
        self._watched: Sidecar | None = None
        self._watchdog = Watchdog()
        self._undead_ticks = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._senders)

    @property
    def launch(self) -> Launch | None:
        return self._policy.launch

    def status(self) -> Status:
        sidecar, launch = self._loader.sidecar, self._policy.launch
        idle_state: State = "failed" if self._failure else "stopped"
        return Status(
            state="ready" if self._ready else "loading" if launch else idle_state,
            model=launch.name if launch else None,
            port=sidecar.port if sidecar else None,
            sidecar_pid=sidecar.process.pid if sidecar else None,
            running=len(self._policy.running),
            waiting=len(self._policy.waiting),
            slowed=sidecar.slowed if sidecar else None,
            failure=self._failure,
        )

    def describe(self, ticket: Ticket) -> str:
        if ticket.launch == self._policy.launch and not self._ready:
            return f"loading {ticket.launch.name}"
        return f"waiting for {len(self._senders) - 1} other request(s)"

    async def verify(self, ticket: Ticket, failure: str) -> bool:
        """Whether this ticket's sidecar still works. Its client may have learnt of a crash before we did."""
        sidecar = self._ready
        if ticket not in self._policy.running or not sidecar:
            return False
        if await self._loader.works(sidecar, failure):
            return True
        # A dying process closes its port first. Its exit status, when it comes, says more than we can.
        if self._lives:
            await asyncio.wait(self._lives, timeout=ticks.TICK / 2)
        if self._ready is sidecar:
            sidecar.kill("stopped working")
            self._lose(sidecar)
        return False

    def enter(self, request: Acquire, send: Callable[[Reply], None]) -> Ticket | None:
        if len(self._policy.waiting) >= MAX_WAITING:
            send(Refused(f"{MAX_WAITING} requests are already waiting, which is the limit. Try again later."))
            return None
        ticket = Ticket(request.launch, max(0, request.tokens), request.bulk, time.monotonic())
        self._senders[ticket] = send
        self._policy.arrive(ticket)
        self._advance()
        return ticket

    def leave(self, ticket: Ticket) -> None:
        self._senders.pop(ticket, None)
        self._policy.leave(ticket, time.monotonic())
        self._advance()

    def progressed(self, ticket: Ticket) -> None:
        if ticket in self._policy.running:
            self._watchdog.advanced()

    def dismiss(self, reply: Refused | Revoked, *, running_too: bool) -> None:
        tickets = self._policy.waiting + (self._policy.running if running_too else [])
        for ticket in tickets:
            self._policy.leave(ticket, time.monotonic())
        self._end(tickets, reply)

    def preload(self, launch: Launch) -> None:
        self._replace_life(self._policy.load(launch).launch)

    async def unload(self) -> None:
        self._policy.unloaded()
        self._replace_life(None)
        await asyncio.gather(*self._lives, return_exceptions=True)

    def tick(self) -> None:
        logs.cap(self._config.sidecar_log)
        if sidecar := self._loader.sidecar:
            self._watch(sidecar)
        self._advance()  # A batch's turn may have ended.

    def _watch(self, sidecar: Sidecar) -> None:
        if sidecar is not self._watched:
            self._watched, self._watchdog, self._undead_ticks = sidecar, Watchdog(), 0
        if sidecar.was_killed:
            self._outlive(sidecar)
            return
        if self._ready and not self._policy.running:
            return
        if not self._ready and sidecar.health_replies:
            sidecar.health_replies = 0
            self._watchdog.advanced()
        if fault := self._watchdog.tick(sidecar.cpu_seconds(), loading=not self._ready):
            sidecar.kill(fault)

    def _outlive(self, sidecar: Sidecar) -> None:
        """A process stuck in a driver ignores SIGKILL. No other can start, so nobody should wait for one."""
        self._undead_ticks += 1
        if self._undead_ticks > ticks.STALLED_IDLE:
            self._failure = (
                f"llama-server (pid {sidecar.process.pid}) has survived SIGKILL: the GPU driver or a disk is stuck. "
                "Restart the machine (under WSL2, `wsl --shutdown`)."
            )
            self.dismiss(Refused(self._failure), running_too=True)

    def _advance(self) -> None:
        while action := self._policy.step(time.monotonic()):
            if isinstance(action, Grant):
                sidecar = self._ready
                assert sidecar
                self._senders[action.ticket](Granted(sidecar.url, sidecar.key, sidecar.alias, sidecar.slowed))
            else:
                self._replace_life(action.launch)

    def _replace_life(self, launch: Launch | None) -> None:
        if self._life and self._life is not asyncio.current_task():
            self._life.cancel()
        self._life = self._ready = None
        if launch:
            self._failure = None
            self._life = asyncio.create_task(self._live(launch))
            self._lives.add(self._life)
            self._life.add_done_callback(self._lives.discard)
            stop_reading = read_ahead.begin(launch)
            self._life.add_done_callback(lambda _: stop_reading())

    async def _live(self, launch: Launch) -> None:
        """One sidecar's life. Cancelling it stops the process, and only then can the next life begin."""
        async with self._one_sidecar:
            try:
                sidecar = self._ready = await self._loader.load(launch)
                log.info("%s is ready on port %d, pid %d", launch.name, sidecar.port, sidecar.process.pid)
                self._policy.loaded(time.monotonic())
                self._advance()
                await sidecar.ended()
                self._lose(sidecar)
            except StartError as error:
                self._fail(str(error))
            except Exception as error:
                log.exception("loading %s", launch.name)
                self._fail(f"The daemon could not load {launch.name}: {error!r}. Run `llm-gateway stop`.")
            finally:
                await self._loader.unload()

    def _fail(self, message: str) -> None:
        log.error("%s", message)
        self._failure, self._ready = message, None
        self._end(self._policy.running + self._policy.load_failed(), Refused(message))
        self._advance()

    def _lose(self, sidecar: Sidecar) -> None:
        launch, path = self._policy.launch, self._config.sidecar_log
        if self._ready is not sidecar or launch is None:
            return
        fate = sidecar.killed_because or diagnosis.describe_exit(sidecar.process.returncode)
        cause = diagnosis.crash(launch, logs.read(path), fate, path)
        if isinstance(cause, OutOfMemoryError):
            self._loader.outgrown = launch
        message = str(cause)
        log.warning("%s", message)
        self._failure, self._ready = message, None
        self._end(self._policy.unloaded(), Revoked(message))
        self._advance()

    def _end(self, tickets: Iterable[Ticket], reply: Reply) -> None:
        for ticket in tickets:
            self._senders.pop(ticket)(reply)
