"""Runs `read` from a checkout of the gateway, as a command or over MCP."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from mcp import Client, StdioServerParameters

from .. import rig

_CITATION = re.compile(r"^(?:\./)?(\S+?):(\d+)[:-]", re.MULTILINE)
# A child's peak memory starts at its parent's, so a small parent stands between this process and the command.
_WEIGH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)


@dataclass(frozen=True)
class Output:
    text: str
    seconds: float
    megabytes: float | None = None

    def cited(self, path: str) -> set[int]:
        numbers, current = set(), None
        for name, number in _CITATION.findall(self.text):
            current = current if name == "…" else name  # An ellipsis stands for the path above it.
            if current == path:
                numbers.add(int(number))
        return numbers


@dataclass(frozen=True)
class Checkout:
    root: Path
    instead: str | None
    """Python's arguments for a program that takes QUESTION PATH, and stands in for `read`."""

    def command(self, question: str, folder: Path) -> Output:
        program = [sys.executable, "-P", *shlex.split(self.instead or "-m llm_gateway read"), question, "."]
        started = time.perf_counter()
        result = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _WEIGH, *program],
            cwd=folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise SystemExit(f"{question!r} failed in {folder}:\n{result.stderr}")
        peak = int(result.stderr.split()[-1]) * (1 if sys.platform == "darwin" else 1024)
        return Output(result.stdout, time.perf_counter() - started, peak / 1e6)

    @asynccontextmanager
    async def window(self, folder: Path) -> AsyncIterator[Callable[[str], Awaitable[Output]]]:
        """Asks about all of `folder`, over one MCP session, which spares each question the start of a process."""

        async def stand_in(question: str) -> Output:
            return self.command(question, folder)

        async def call(question: str) -> Output:
            started = time.perf_counter()
            text = await rig.call(session, "read_with_local_llm", question=question, paths=["."])
            return Output(text, time.perf_counter() - started)

        if self.instead:
            yield stand_in
            return
        # -P, or a corpus of Python packages would be imported in place of the installed ones.
        arguments = ["-P", "-m", "llm_gateway", "serve"]
        environment = self._environment | {"LOCAL_LLM_ROOTS": str(folder)}
        server = StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=folder)
        async with Client(server) as session:
            yield call

    @property
    def _environment(self) -> dict[str, str]:
        folders = (self.root / "src", self.root / "supervisor", self.root)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("CLAUDE")}
        return inherited | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
