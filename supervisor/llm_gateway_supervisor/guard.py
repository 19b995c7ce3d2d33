"""Ends a process group when the process that started it ends, however that happens.

A shell leads the group, and waits on a pipe that only its parent holds. Unlike PR_SET_PDEATHSIG, this works on
macOS too.
"""

from typing import Literal


def command(signal: Literal["TERM", "KILL"]) -> tuple[str, ...]:
    """Run it in a new process group, with a pipe for its input. When the pipe closes, the group gets `signal`."""
    return "/bin/sh", "-c", f"trap '' HUP INT TERM; read _; kill -s {signal} 0"
