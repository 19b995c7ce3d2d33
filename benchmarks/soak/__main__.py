"""MCP clients ask two real models, with digests, batches and writes going on beside them. The sidecar, the
daemon, the clients, the batches and the writes are killed and frozen at random.
Only processes that this run has started are signalled."""

import argparse
import asyncio
import json
import os
import random
import signal
import statistics
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil
from mcp.shared.exceptions import MCPError

from llm_gateway import settings
from llm_gateway.models import catalog
from llm_gateway.storage.atomic import is_draft
from llm_gateway_supervisor import client

from .. import rig
from .chores import Chores
from .havoc import HANG_SECONDS, Havoc
from .report import Report

TOKENS = 4
WORDS = 1


class Soak:
    def __init__(self, folder: Path, models: list[str], prompt: str, seed: int, pause: float, clients: int) -> None:
        self.folder, self.models, self.prompt = folder, models, prompt
        self.random = random.Random(seed)
        self.config = settings.load().daemon
        self.report = Report()
        self.expected: dict[str, list[str]] = {}
        self.havoc = Havoc(self.config.state_dir, self.random, pause, self.report.faults, clients)
        self.chores = Chores(folder, self.havoc, self.report, self.usual_model)
        self.left, self.ends = 0, 0.0

    def goes_on(self) -> bool:
        return self.left > 0 and time.monotonic() < self.ends

    def usual_model(self) -> str:
        """Mostly one model for a while, as real windows do, or every request would be a switch."""
        return self.models[self.report.requests // 40 % 2]

    async def run(self, requests: int, seconds: float) -> Report:
        await self.calibrate()
        # A daemon that is killed starts afresh, which would hide a leak. So it is killed in the first half only.
        await self.phase(requests // 2, seconds / 2, ["sidecar", "daemon", "client"])
        self.report.daemon_at_start = await self.measure_daemon()
        await self.phase(requests - requests // 2, seconds / 2, ["sidecar", "client"])
        self.report.daemon_at_end = await self.measure_daemon()
        await client.stop(self.config)
        self.report.orphans += len(self.havoc.ours())
        self.report.drafts = [path.name for path in self.folder.rglob("*") if is_draft(path)]
        return self.report

    async def calibrate(self) -> None:
        """Learns each model's greedy answer, and times a cold start beside a start after a kill."""
        async with rig.window() as window:
            for model in self.models:
                self.expected[model] = (await self.ask(window, model)).split()[:WORDS]
            if len({tuple(words) for words in self.expected.values()}) < len(self.models):
                sys.exit("The two models answer alike, so a mix-up would not show.")
            cold, after_kill = [], []
            for _ in range(3):
                await client.stop(self.config)
                cold.append(await self.timed(window))
                os.kill((await client.status(self.config)).sidecar_pid, signal.SIGKILL)
                after_kill.append(await self.timed(window))
        self.report.cold_start_seconds = round(statistics.median(cold), 3)
        self.report.after_kill_seconds = round(statistics.median(after_kill), 3)

    async def timed(self, window: rig.Client) -> float:
        started = time.monotonic()
        await self.ask(window, self.models[0])
        return time.monotonic() - started

    async def ask(self, window: rig.Client, model: str) -> str:
        return await rig.call(window, "ask_local_llm", prompt=self.prompt, model=model, max_tokens=TOKENS, think=False)

    async def phase(self, requests: int, seconds: float, targets: list[str]) -> None:
        self.left, self.ends = requests, time.monotonic() + seconds
        async with asyncio.TaskGroup() as group:
            watcher = group.create_task(self.watch())
            group.create_task(self.havoc.wreak(targets, self.goes_on))
            group.create_task(self.havoc.wreak(["batch", "write"], self.goes_on))
            await asyncio.gather(self.chores.run(self.goes_on), *map(self.be_client, range(self.havoc.clients)))
            watcher.cancel()

    async def be_client(self, number: int) -> None:
        while self.goes_on():
            self.havoc.killed_clients.discard(number)
            with suppress(MCPError, ExceptionGroup):  # Killed while it was connecting.
                async with rig.window(SOAK_CLIENT=str(number)) as window:
                    while self.goes_on() and number not in self.havoc.killed_clients:
                        await self.request(window, number)

    async def request(self, window: rig.Client, number: int) -> None:
        report = self.report
        self.left -= 1
        report.requests += 1
        model = self.random.choice(self.models) if self.random.random() < 0.2 else self.usual_model()
        started = time.monotonic()
        try:
            text = await asyncio.wait_for(self.ask(window, model), HANG_SECONDS)
        except TimeoutError:
            report.hangs += 1
        except (MCPError, RuntimeError) as error:
            if number in self.havoc.killed_clients:
                report.lost_with_their_client += 1
            elif self.havoc.hits_since(started, number) >= 2 and "llm-gateway" in str(error):
                report.clear_errors += 1
            else:
                report.errors_without_two_hits.append(str(error))
        else:
            report.answered += 1
            if text.split()[:WORDS] != self.expected[model] or f"| {model} |" not in text:
                report.wrong_model.append(f"{model}: {text}")
            report.partial += f"+{TOKENS} tokens" not in text
        report.slowest_seconds = max(report.slowest_seconds, round(time.monotonic() - started, 1))

    async def watch(self) -> None:
        while True:
            self.report.most_sidecars = max(self.report.most_sidecars, len(self.havoc.find("sidecar")))
            await asyncio.sleep(0.1)

    async def measure_daemon(self) -> dict[str, float]:
        async with rig.window() as window:
            await self.ask(window, self.models[0])
        daemon = psutil.Process((await client.status(self.config)).daemon_pid)
        await asyncio.sleep(0.5)
        return {"pid": daemon.pid, "files": daemon.num_fds(), "megabytes": round(daemon.memory_info().rss / 1e6, 1)}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs=2, help="two installed models that answer differently, and greedily")
    # Batching changes the rounding, which can tip a close choice and would count as the wrong model.
    parser.add_argument("--prompt", default="Who wrote Hamlet?", help="each model must be sure of its first word")
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=660, help="no request or chore is started after this long")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pause", type=float, default=5, help="mean seconds between faults")
    options = parser.parse_args()
    async with rig.isolated() as folder:
        names = [catalog.find(settings.load(), name).name for name in options.models]
        soak = Soak(folder, names, options.prompt, options.seed, options.pause, options.clients)
        report = await soak.run(options.requests, options.seconds)
    print(json.dumps(asdict(report), indent=2))
    sys.exit(not report.is_clean)


if __name__ == "__main__":
    asyncio.run(main())
