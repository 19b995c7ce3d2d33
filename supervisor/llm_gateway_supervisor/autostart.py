"""Starts the daemon on behalf of whoever needs it first."""

import asyncio
import sys
from subprocess import DEVNULL, PIPE, STDOUT

from . import environment
from .config import DaemonConfig
from .connection import Connection
from .errors import SupervisorError


async def start_daemon(config: DaemonConfig) -> Connection | None:
    """Connect to the daemon that results, be it this one or a rival. None if it has gone again."""
    arguments = [
        str(config.state_dir),
        str(config.port),
        str(int(config.port_required)),
        str(config.idle_seconds),
    ]
    try:
        starter = await asyncio.create_subprocess_exec(
            # -P and the root folder keep a project's files from shadowing the daemon's modules.
            *(sys.executable, "-P", "-m", "llm_gateway_supervisor", *arguments),
            cwd="/",
            env=environment.for_daemon(),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise SupervisorError(
            f"The daemon could not start: {error}. If llm-gateway was moved or reinstalled, reconnect it "
            "(/mcp in Claude Code)."
        ) from error
    output, _ = await starter.communicate()
    connection = await Connection.open(config)
    if connection is None and (cause := output.decode(errors="replace").strip().rpartition("\n")[2]):
        raise SupervisorError(f"The daemon could not start: {cause}")
    return connection
