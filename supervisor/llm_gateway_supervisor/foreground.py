"""The daemon run by hand, or by a service manager."""

import asyncio
from contextlib import closing

from . import client, election, ticks
from .config import DaemonConfig
from .connection import Connection
from .daemon import Daemon
from .errors import SupervisorError
from .protocol import Launch, Retire


async def supervise(config: DaemonConfig, resident: Launch) -> None:
    """Take over from an autostarted daemon once its running answers are whole, then run until stopped."""
    while not (office := election.try_to_win(config)):
        rival = await client.status(config)
        if rival.by_hand:
            raise SupervisorError(
                f"`llm-gateway supervise` is already running (pid {rival.daemon_pid}). "
                "End it first, with `llm-gateway stop`."
            )
        if connection := await Connection.open(config):
            with closing(connection):
                connection.send(Retire())
        await asyncio.sleep(ticks.TICK / 50)
    await Daemon(config, office, resident).run()
