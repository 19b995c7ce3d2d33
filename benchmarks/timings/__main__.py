"""Times every command and tool, over MCP and in a terminal, on a small input and on ten times as much.
Run `llm-gateway setup --model tiny` first."""

import argparse
import asyncio
import itertools
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median

import psutil

from llm_gateway import settings
from llm_gateway.engine import binary
from llm_gateway.models import catalog, embedding

from .. import rig
from ..digests.timing import Shell
from . import engine_clock
from .jobs import JOBS, MODELS, Job, Take, Work

_ROUNDS, _ENOUGH_SECONDS = 5, 1.5  # A cell is timed again until it has reached either.
_COLUMNS = [(scale, over_mcp) for scale in (1, 10) for over_mcp in (True, False)]
_HEAD = """Median seconds. In brackets: the engine's part, by its own clock. The bare jobs are the floors of the others.

| Job | Small input | MCP | Terminal | Ten times, MCP | Ten times, terminal |
|---|---|---|---|---|---|"""


class Stopwatch:
    def __init__(self, folder: Path, window: rig.Client, clock: Callable[[], float]) -> None:
        self.folder, self.window, self.clock = folder, window, clock
        self.shell = Shell(Path.home())
        self.engine_log = settings.load().daemon.sidecar_log
        self.seeds = itertools.count(1)
        self.failures: list[str] = []

    async def table(self, names: list[str], seconds: float) -> None:
        await self.answer()
        ends = time.monotonic() + seconds
        left = sum(_has(JOBS[name], *column) for name in names for column in _COLUMNS)
        print(_HEAD)
        for name in names:
            job, cells = JOBS[name], []
            for scale, over_mcp in _COLUMNS:
                if not _has(job, scale, over_mcp):
                    cells.append("")
                    continue
                # Small inputs use little of their share of the time that is left, so a cell may take nearly two.
                deadline = max(1, (ends - time.monotonic()) * 2 / (left + 1))
                cells.append(await self.cell(name, scale, over_mcp, deadline))
                left -= 1
            print(f"| {' | '.join([name, f'{job.small:,} {job.unit}' if job.small else '', *cells])} |", flush=True)

    async def cell(self, name: str, scale: int, over_mcp: bool, deadline: float) -> str:
        takes, started = [], time.monotonic()
        try:
            async with asyncio.timeout(deadline):
                while len(takes) < _ROUNDS and time.monotonic() - started < _ENOUGH_SECONDS:
                    takes.append(await self.take(JOBS[name], scale, over_mcp))
        except TimeoutError:
            if not takes:
                return f"**timed out** at {deadline:.0f}"
        except RuntimeError as error:
            self.failures.append(f"{name}: {error}")
            return "**failed**"
        ours, engine = map(median, zip(*takes, strict=True))
        return f"{ours:.{3 if ours < 0.1 else 2}f}" + (f" ({engine:.2f})" if engine else "")

    async def take(self, job: Job, scale: int, over_mcp: bool) -> tuple[float, float]:
        seed = next(self.seeds)
        (folder := self.folder / f"take{seed}").mkdir()
        work = job.prepare(Take(folder, seed, job.small * scale, self.shell))
        if job.after_an_answer:
            await self.answer()
        before = await self.logged()
        try:
            started = self.clock()
            await (rig.call(self.window, work.tool, **work.arguments) if over_mcp else self.run(work))
            seconds = self.clock() - started
            return seconds, engine_clock.seconds_at_work((await self.logged()).removeprefix(before))
        finally:
            shutil.rmtree(folder)

    async def answer(self) -> None:
        await rig.call(self.window, "switch_local_llm_model", model=MODELS[0])
        await rig.call(self.window, "ask_local_llm", prompt="Hello", max_tokens=1)

    async def logged(self) -> str:
        await asyncio.sleep(0.02)  # The engine writes its log from another thread.
        return self.engine_log.read_text(errors="replace")

    async def run(self, work: Work) -> None:
        async with rig.started(work.command, self.shell.output) as process:
            if await process.wait() != work.status:
                raise RuntimeError(f"exit status {process.returncode}: {self.shell.output.read_text()[-500:]}")


def _has(job: Job, scale: int, over_mcp: bool) -> bool:
    return (job.over_mcp if over_mcp else job.in_terminal) and (scale == 1 or job.small > 0)


def _cpu_seconds() -> float:
    """Of the commands that have ended, and of the window."""
    ended = os.times()
    running = (child.cpu_times() for child in psutil.Process().children())
    return ended.children_user + ended.children_system + sum(each.user + each.system for each in running)


@contextmanager
def _busy_core() -> Iterator[None]:
    # It also ends by itself, should this process be killed.
    with subprocess.Popen([sys.executable, "-c", f"import os\nwhile os.getppid() == {os.getpid()}: pass"]) as child:
        try:
            yield
        finally:
            child.kill()


def _move_into(folder: Path) -> None:
    """A home and a project of its own, with links to what is installed."""
    installed = settings.load()
    engine, tiny = binary.find(installed), catalog.find(installed, MODELS[0])
    tiny.check()
    for name in ("models", "home"):
        (folder / name).mkdir()
    for name in (tiny.path.name, f"{MODELS[1]}.gguf"):
        (folder / "models" / name).symlink_to(tiny.path)
    (folder / "models" / embedding.FOLDER_NAME).symlink_to(embedding.folder_of(installed))
    os.environ.update(HOME=str(folder / "home"), LOCAL_LLM_PROJECT_DIR=str(folder), LOCAL_LLM_ROOTS=str(folder))
    os.environ.update(LOCAL_LLM_SERVER_BIN=str(engine.path), LOCAL_LLM_MODEL=MODELS[0])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS), metavar="NAME", help=", ".join(JOBS))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--busy", action="store_true", help="keep one core busy meanwhile, as a build would")
    mode.add_argument("--cpu", action="store_true", help="give the CPU time of the command or window instead")
    parser.add_argument("--seconds", type=float, default=400, help="for the whole run, shared out as deadlines")
    options = parser.parse_args()
    async with rig.isolated() as folder:
        _move_into(folder)
        async with rig.window() as window:
            stopwatch = Stopwatch(folder, window, _cpu_seconds if options.cpu else time.perf_counter)
            with _busy_core() if options.busy else nullcontext():
                await stopwatch.table([name for name in JOBS if name in options.only], options.seconds)
    sys.exit("\n".join(stopwatch.failures) or None)


if __name__ == "__main__":
    asyncio.run(main())
