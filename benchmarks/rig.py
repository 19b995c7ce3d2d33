"""The gateway under measurement, with a state folder and a port of its own."""

import asyncio
import os
import random
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from llm_gateway import settings
from llm_gateway_supervisor import client

COMMAND = [str(Path(sys.executable).with_name("llm-gateway"))]
_QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@asynccontextmanager
async def isolated() -> AsyncIterator[Path]:
    """Uses the installed engine and models, and leaves the user's daemon and ledger alone."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(LOCAL_LLM_STATE_DIR=f"{folder}/state", LOCAL_LLM_PORT=str(free_port()))
        try:
            yield Path(folder)
        finally:
            await client.stop(settings.load().daemon)


def window(command: list[str] | None = None, **variables: str) -> Client:
    program, *arguments = command or [*COMMAND, "serve"]
    return Client(StdioServerParameters(command=program, args=arguments, env=os.environ | variables))


async def call(session: Client, tool: str, **arguments: object) -> str:
    result = await session.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.content[0].text


async def run(command: list, **options: object) -> None:
    if await (await asyncio.create_subprocess_exec(*command, **_QUIET, **options)).wait():
        raise RuntimeError(f"{command} failed")


@asynccontextmanager
async def started(command: list, output: Path) -> AsyncIterator[asyncio.subprocess.Process]:
    """Prints to a new file, as under Claude Code. It leads a process group, which is killed if it is left running."""
    output.unlink(missing_ok=True)
    with output.open("ab") as file:
        streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
        process = await asyncio.create_subprocess_exec(*command, **streams, start_new_session=True)
    try:
        yield process
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()


async def peak_memory(command: list) -> int:
    """Runs it, and returns the most bytes that it held at once."""
    process = await asyncio.create_subprocess_exec(*command, **_QUIET)
    watched, peak = psutil.Process(process.pid), 0
    while process.returncode is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, watched.memory_info().rss)
        await asyncio.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return peak


@dataclass
class Times:
    seconds: list[float]
    replies: list = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def percentile(self, rank: int) -> float:
        return statistics.quantiles(self.seconds, n=100, method="inclusive")[rank - 1]

    def per_thousand_characters(self) -> "Times":
        return Times([1000 * seconds / len(reply) for seconds, reply in zip(self.seconds, self.replies, strict=True)])

    def __str__(self) -> str:
        return f"{self.median * 1000:.0f} ms ({self.percentile(25) * 1000:.0f}-{self.percentile(75) * 1000:.0f})"


async def interleaved(rounds: int, **contenders: Callable[[int], Awaitable[object]]) -> dict[str, Times]:
    """Each round runs every contender once, in a shuffled order. A first round warms up, untimed."""
    names = list(contenders)
    times = {name: Times([]) for name in names}
    for number in range(rounds + 1):
        for name in random.Random(number).sample(names, len(names)):
            await asyncio.sleep(0.02)  # What one contender does after its answer is not the next one's time.
            started = time.perf_counter()
            reply = await contenders[name](number)
            if number:
                times[name].seconds.append(time.perf_counter() - started)
                times[name].replies.append(reply)
    return times
