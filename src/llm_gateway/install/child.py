"""Runs a build tool that ends when we do, so that it never races the next `setup`."""

import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from ..errors import GatewayError

# As for the sidecar, but with SIGTERM, on which make and ninja remove what they have half written.
_GUARD = "trap '' HUP INT; read _; kill -s TERM 0"


def run(command: Sequence[str | Path], log: TextIO, on_line: Callable[[str], None] = lambda line: None) -> None:
    first_error = last_line = ""
    with (
        subprocess.Popen(["/bin/sh", "-c", _GUARD], stdin=subprocess.PIPE, process_group=0) as guard,
        subprocess.Popen(
            command,
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            process_group=guard.pid,
        ) as child,
    ):
        assert child.stdout
        assert guard.stdin
        try:
            for line in child.stdout:
                log.write(line)
                on_line(line)
                last_line = line.strip() or last_line
                first_error = first_error or (last_line if "error:" in line.lower() or "CMake Error" in line else "")
            child.wait()
        finally:
            guard.stdin.close()
    if child.returncode:
        raise GatewayError(f"The build failed: {(first_error or last_line)[:300]} Log: {log.name}")
