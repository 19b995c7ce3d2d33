"""Runs a build tool that ends when we do, so that it never races the next `setup`."""

import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from llm_gateway_supervisor import guard

from ..errors import GatewayError


def run(command: Sequence[str | Path], log: TextIO, on_line: Callable[[str], None] = lambda line: None) -> None:
    first_error = last_line = ""
    with (
        # On SIGTERM, make and ninja remove what they have half written.
        subprocess.Popen(guard.command("TERM"), stdin=subprocess.PIPE, process_group=0) as leader,
        subprocess.Popen(
            command,
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            process_group=leader.pid,
        ) as child,
    ):
        assert child.stdout
        assert leader.stdin
        try:
            for line in child.stdout:
                log.write(line)
                on_line(line)
                last_line = line.strip() or last_line
                first_error = first_error or (last_line if "error:" in line.lower() or "CMake Error" in line else "")
            child.wait()
        finally:
            leader.stdin.close()
    if child.returncode:
        raise GatewayError(f"The build failed: {(first_error or last_line)[:300]} Log: {log.name}")
