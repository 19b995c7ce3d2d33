"""How the rest of the world uses the daemon. Imports little, so that commands start at once."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from typing import NoReturn

from . import ticks
from .autostart import start_daemon
from .config import DaemonConfig
from .connection import Connection
from .errors import LeaseLostError, SupervisorError
from .protocol import Acquire, Granted, Heartbeat, Inspect, Ping, Refused, Retire, Revoked, Status, Stop

_MAX_DAEMON_DEATHS = 5
_INSPECT_TICKS = 5
_STOP_SECONDS = 5


@dataclass
class Lease:
    grant: Granted
    _connection: Connection
    progress: int = 0

    def advance(self) -> None:
        """Note that the sidecar has sent something. The daemon sees no tokens, so it has to be told."""
        self.progress += 1

    async def fail(self, failure: str, *, unreachable: bool = False) -> NoReturn:
        """Raises `LeaseLostError` with the daemon's diagnosis, once it has dealt with the sidecar.

        The lease is kept until then, so that no retry is granted on a process that is already dying.
        """
        self._connection.send(Heartbeat(self.progress, failure, unreachable))
        while True:
            await asyncio.sleep(ticks.TICK)


@asynccontextmanager
async def lease(
    config: DaemonConfig, request: Acquire, on_wait: Callable[[str], None] = lambda note: None
) -> AsyncIterator[Lease]:
    """Hold a slot on the sidecar that `request` names, starting whatever is not running.

    The body is interrupted with `LeaseLostError` if the sidecar or the daemon dies.
    """
    connection, grant = await _acquire(config, request, on_wait)
    held = Lease(grant, connection)
    try:
        async with asyncio.timeout(None) as interruption:
            keeper = asyncio.create_task(_keep(connection, held, interruption))
            try:
                yield held
            finally:
                keeper.cancel()
    except TimeoutError:
        if not interruption.expired():
            raise
        raise keeper.result() from None
    finally:
        if held.progress:  # Most requests end between two pings.
            connection.send(Heartbeat(held.progress))
        connection.close()


async def status(config: DaemonConfig) -> Status:
    """Starts nothing."""
    if connection := await Connection.open(config):
        with closing(connection):
            connection.send(Inspect())
            match await connection.receive(_INSPECT_TICKS):
                case Status() as reply:
                    return reply
                case Refused(message):
                    raise SupervisorError(message)
    return Status()


async def stop(config: DaemonConfig, *, gently: bool = False) -> bool:
    """End the daemon and its sidecar, even if frozen. False if there was no daemon.

    Asked `gently`, it finishes its running answers first, and is never killed.
    """
    import psutil

    from . import processes

    connection = await Connection.open(config)
    if connection is None:
        return False
    with closing(connection), suppress(psutil.NoSuchProcess):
        daemon = psutil.Process(connection.daemon_pid)
        ours = [daemon, *daemon.children(recursive=True)]
        connection.send(Retire() if gently else Stop())
        if not await processes.wait_gone(ours, _STOP_SECONDS) and not gently:
            daemon.kill()  # The guard then ends the sidecar.
            if not await processes.wait_gone(ours, _STOP_SECONDS):
                left = [process.pid for process in ours if processes.is_alive(process)]
                raise SupervisorError(f"Processes {left} survived SIGKILL: the GPU driver or a disk may be stuck.")
    return True


@asynccontextmanager
async def borrowing(config: DaemonConfig) -> AsyncIterator[None]:
    """Leaves the GPU as it was found: a daemon that was started meanwhile is ended."""
    was_running = (await status(config)).daemon_pid
    try:
        yield
    finally:
        if not was_running:
            await stop(config, gently=True)


async def _acquire(
    config: DaemonConfig, request: Acquire, on_wait: Callable[[str], None]
) -> tuple[Connection, Granted]:
    deaths = 0
    while deaths < _MAX_DAEMON_DEATHS:
        connection = await Connection.open(config) or await start_daemon(config)
        reply = None
        if connection:
            try:
                connection.send(request)
                while isinstance(reply := await connection.receive(), Ping):
                    connection.send(Heartbeat(0))
                    on_wait(reply.note)
            finally:
                if not isinstance(reply, Granted):
                    connection.close()
            if isinstance(reply, Granted):
                return connection, reply
        if isinstance(reply, Refused):
            raise SupervisorError(reply.message)
        if isinstance(reply, Revoked):
            on_wait("waiting for the daemon to be replaced")
        else:
            deaths += 1
        await asyncio.sleep(ticks.TICK / 20)
    raise SupervisorError(f"The daemon keeps exiting. Run `llm-gateway doctor`. Log: {config.daemon_log}")


async def _keep(connection: Connection, held: Lease, interruption: asyncio.Timeout) -> SupervisorError:
    """Answer pings until the lease is lost, then interrupt its holder and return the reason."""
    try:
        while isinstance(reply := await connection.receive(progress=lambda: held.progress), Ping):
            connection.send(Heartbeat(held.progress))
        if isinstance(reply, Refused):
            raise SupervisorError(reply.message)
        raise LeaseLostError(reply.message if isinstance(reply, Revoked) else "The daemon exited.")
    except SupervisorError as error:
        interruption.reschedule(0)
        return error
