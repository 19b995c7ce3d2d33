"""Digests, batches and writes, one of each at all times, and the promises that their results must keep."""

import asyncio
import csv
import itertools
import os
import random
import re
import signal
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import psutil

from llm_gateway_supervisor.processes import is_alive

from .. import rig, samples
from ..digests.timing import Shell
from .havoc import HANG_SECONDS, Havoc
from .report import Report, Tally

_ROWS, _PARTS, _PRINTED_BYTES, _DIGEST_BYTES = 12, 3, 200_000, 6000
_REST_SECONDS = 2  # Between digests, which would otherwise take a whole core from the engine.
_MODEL_GAVE_UP = re.compile(r"nothing was written: \S+ (?:wrote nothing|kept repeating itself|did not end within)")


class BrokenPromiseError(Exception):
    pass


class Chores:
    def __init__(self, folder: Path, havoc: Havoc, report: Report, model: Callable[[], str]) -> None:
        self.folder, self.havoc, self.report, self.model = folder / "chores", havoc, report, model
        self.folder.mkdir()
        self.shell = Shell(self.folder)
        self.seeds = itertools.count(1)

    async def run(self, goes_on: Callable[[], bool]) -> None:
        await asyncio.gather(*(self.repeat(chore, goes_on) for chore in (self.digest, self.batch, self.write)))

    async def repeat(self, chore: Callable[[int, Tally], Awaitable[None]], goes_on: Callable[[], bool]) -> None:
        tally = self.report.chores.setdefault(chore.__name__, Tally())
        while goes_on():
            seed, started = next(self.seeds), time.monotonic()
            try:
                await asyncio.wait_for(chore(seed, tally), HANG_SECONDS)
            except TimeoutError:
                self.report.hangs += 1
            except BrokenPromiseError as error:
                self.report.broken_promises.append(f"{chore.__name__} {seed}: {error}")
            tally.slowest_seconds = max(tally.slowest_seconds, round(time.monotonic() - started, 1))

    async def digest(self, seed: int, tally: Tally) -> None:
        """By turns through `run` and through the shell prefix."""
        printed, cause = samples.failing_tests(_PRINTED_BYTES, seed)
        build = self.shell.failure(printed.encode())
        command = self.shell.command(build, prefixed=True) if tally.finished % 2 else [*rig.COMMAND, "run", "--", build]
        status, shown = await self.attempt(command, "digest")
        saved = re.search(r"exit status 1\b.*Whole output: (\S+)", shown)
        if status != 1 or not saved or cause not in shown or len(shown) > _DIGEST_BYTES:
            raise BrokenPromiseError(f"exit status {status} and {len(shown):,} characters, ending: {shown[-500:]}")
        if Path(saved[1]).read_text() != printed:
            raise BrokenPromiseError("the saved output is not what was printed")
        tally.finished += 1
        await asyncio.sleep(_REST_SECONDS)

    async def batch(self, seed: int, tally: Tally) -> None:
        source, output = self.folder / f"{seed}.csv", self.folder / f"{seed}.labelled.csv"
        given = samples.write_messages(source, _ROWS, seed)

        def is_done() -> bool:
            with output.open(newline="") as file:
                rows = list(csv.DictReader(file))
            is_whole = [{name: row.get(name) for name in given[0]} for row in rows] == given
            if not (is_whole and all(row["label"] in samples.LABELS or row["error"] for row in rows)):
                raise BrokenPromiseError(f"rows are lost, repeated, out of order or unanswered: {rows}")
            return not any(row["error"] for row in rows)

        words = ["batch", "What is the message about?", source, "--column", "text"]
        await self.to_the_end([*words, "--labels", ",".join(samples.LABELS)], output, is_done, tally)

    async def write(self, seed: int, tally: Tally) -> None:
        """The model never sees fenced code, so numbered blocks between the parts show their order."""
        source, output = self.folder / f"{seed}.md", self.folder / f"{seed}.corrected.md"
        rng, fences = random.Random(seed), [f"```\nend of part {seed}.{part}\n```\n" for part in range(_PARTS)]
        source.write_text("\n".join(f"{samples.sentence(rng)}\n\n{fence}" for fence in fences))

        def is_done() -> bool:
            *pieces, rest = re.split(f"({'|'.join(map(re.escape, fences))})", text := output.read_text())
            if pieces[1::2] != fences or not all(map(str.strip, pieces[::2])) or rest:
                raise BrokenPromiseError(f"parts are lost, repeated or out of order: {text}")
            return True

        words = ["write", "Correct the spelling mistakes.", source, "--split", "each"]
        await self.to_the_end(words, output, is_done, tally)

    async def to_the_end(self, words: list, output: Path, is_done: Callable[[], bool], tally: Tally) -> None:
        """Repeats the command as a user would. However it ends, an output that exists is checked."""
        command, kind = [*rig.COMMAND, *words, "-o", output, "--model", self.model()], words[0]
        while True:
            started = time.monotonic()
            status, shown = await self.attempt(command, kind)
            if output.exists() and is_done() and status in (0, -signal.SIGKILL):
                tally.finished += 1
                return
            if status == -signal.SIGKILL:
                tally.resumed_after_a_kill += 1
            elif _MODEL_GAVE_UP.search(shown) and not output.exists():
                tally.beyond_the_model += 1
                return
            elif self.havoc.hits_since(started, kind) >= 2 and shown and "Traceback" not in shown:
                tally.repeated_after_a_clear_error += 1
            else:
                raise BrokenPromiseError(f"exit status {status}, and not done: {shown[-500:]}")

    async def attempt(self, command: list, kind: str) -> tuple[int, str]:
        printed = self.shell.output.with_stem(kind)
        async with rig.started(command, printed) as process:
            await process.wait()
        self.report.orphans += await _survivors(process.pid)
        return process.returncode, printed.read_text()


async def _survivors(session: int) -> int:
    """The processes of an ended command that are still there after a moment. A daemon has a session of its own."""
    members = []
    for process in psutil.process_iter():
        with suppress(OSError):
            if os.getsid(process.pid) == session:
                members.append(process)
    for _ in range(30):
        if members := list(filter(is_alive, members)):
            await asyncio.sleep(0.1)
    return len(members)
