"""Eight MCP clients ask two real models, while their sidecar, their daemon and they themselves are killed and
frozen at random. Only processes that this run has started are signalled."""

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
from dataclasses import asdict, dataclass, field

import psutil
from mcp.shared.exceptions import MCPError

from llm_gateway import settings
from llm_gateway.models import catalog
from llm_gateway_supervisor import client, ticks
from llm_gateway_supervisor.processes import is_alive

from . import rig

HANG_SECONDS = 300
TOKENS = 4
WORDS = 1


@dataclass
class Report:
    requests: int = 0
    answered: int = 0
    lost_with_their_client: int = 0
    clear_errors: int = 0
    errors_without_two_hits: list[str] = field(default_factory=list)
    hangs: int = 0
    wrong_model: int = 0
    partial: int = 0
    most_sidecars: int = 0
    orphans: int = 0
    faults: dict[str, int] = field(default_factory=dict)
    slowest_seconds: float = 0
    daemon_at_start: dict[str, float] = field(default_factory=dict)
    daemon_at_end: dict[str, float] = field(default_factory=dict)
    cold_start_seconds: float = 0
    after_kill_seconds: float = 0

    @property
    def is_clean(self) -> bool:
        start, end = self.daemon_at_start, self.daemon_at_end
        faults = (self.errors_without_two_hits, self.hangs, self.wrong_model, self.partial, self.orphans)
        no_leak = end["files"] == start["files"] and end["megabytes"] <= start["megabytes"] * 1.1
        return not any(faults) and self.most_sidecars == 1 and no_leak


class Soak:
    def __init__(self, models: list[str], prompt: str, seed: int, pause: float) -> None:
        self.models, self.prompt, self.pause = models, prompt, pause
        self.random = random.Random(seed)
        self.config = settings.load().daemon
        self.report = Report()
        self.expected: dict[str, list[str]] = {}
        self.seen: set[psutil.Process] = set()
        self.hits: list[tuple[float, int | None]] = []  # When, and which client; None hits them all.
        self.killed_clients: set[int] = set()
        self.left = 0

    async def run(self, requests: int) -> Report:
        await self.calibrate()
        # A daemon that is killed starts afresh, which would hide a leak. So it is killed in the first half only.
        await self.phase(requests // 2, ["sidecar", "daemon", "client"])
        self.report.daemon_at_start = await self.measure_daemon()
        await self.phase(requests - requests // 2, ["sidecar", "client"])
        self.report.daemon_at_end = await self.measure_daemon()
        await client.stop(self.config)
        self.report.orphans = sum(map(is_alive, self.seen | set(self.ours())))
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

    async def phase(self, requests: int, targets: list[str]) -> None:
        self.left = requests
        async with asyncio.TaskGroup() as group:
            watcher = group.create_task(self.watch())
            group.create_task(self.wreak_havoc(targets))
            await asyncio.gather(*map(self.be_client, range(8)))
            watcher.cancel()

    async def be_client(self, number: int) -> None:
        while self.left:
            self.killed_clients.discard(number)
            with suppress(MCPError, ExceptionGroup):  # Killed while it was connecting.
                async with rig.window(SOAK_CLIENT=str(number)) as window:
                    while self.left and number not in self.killed_clients:
                        await self.request(window, number)

    async def request(self, window: rig.Client, number: int) -> None:
        report = self.report
        self.left -= 1
        report.requests += 1
        # Mostly one model for a while, as real windows do, or every request would be a switch.
        model = self.models[(report.requests // 40 + (self.random.random() < 0.1)) % 2]
        started = time.monotonic()
        try:
            text = await asyncio.wait_for(self.ask(window, model), HANG_SECONDS)
        except TimeoutError:
            report.hangs += 1
        except (MCPError, RuntimeError) as error:
            # A fault just before the request may still be in effect when it starts.
            hits = sum(at > started - 0.5 and who in (None, number) for at, who in self.hits)
            if number in self.killed_clients:
                report.lost_with_their_client += 1
            elif hits >= 2 and "llm-gateway" in str(error):
                report.clear_errors += 1
            else:
                report.errors_without_two_hits.append(str(error))
        else:
            report.answered += 1
            report.wrong_model += text.split()[:WORDS] != self.expected[model] or f"| {model} |" not in text
            report.partial += f"+{TOKENS} tokens" not in text
        report.slowest_seconds = max(report.slowest_seconds, round(time.monotonic() - started, 1))

    async def wreak_havoc(self, targets: list[str]) -> None:
        async with asyncio.TaskGroup() as freezes:
            while True:
                await asyncio.sleep(self.pause * self.random.uniform(0.2, 1.8))
                if not self.left:
                    return
                target, freeze = self.random.choice(targets), self.random.random() < 0.35
                number = self.random.randrange(8) if target == "client" else None
                for victim in self.find(target, number)[:1]:
                    name = f"{target} {'frozen' if freeze else 'killed'}"
                    self.report.faults[name] = self.report.faults.get(name, 0) + 1
                    self.hits.append((time.monotonic(), number))
                    if number is not None and not freeze:
                        self.killed_clients.add(number)
                    with suppress(psutil.NoSuchProcess):
                        victim.send_signal(signal.SIGSTOP if freeze else signal.SIGKILL)
                    if freeze and target == "client":
                        freezes.create_task(self.thaw(victim, self.random.choice([3, 2 * ticks.SILENT_PEER])))
                    elif freeze and target == "daemon":
                        # For longer than this, the promise is a clear error, and the tests check that.
                        await self.thaw(victim, self.random.uniform(1, ticks.SILENT_PEER / 2))

    async def thaw(self, victim: psutil.Process, after_ticks: float) -> None:
        await asyncio.sleep(after_ticks * ticks.TICK)
        with suppress(psutil.NoSuchProcess):
            victim.resume()

    def find(self, target: str, number: int | None = None) -> list[psutil.Process]:
        found = []
        for process in psutil.Process().children() if target == "client" else self.ours():
            with suppress(psutil.Error):
                marker = {"sidecar": "--alias", "daemon": "llm_gateway_supervisor", "client": "serve"}[target]
                is_chosen = number is None or process.environ().get("SOAK_CLIENT") == str(number)
                if marker in process.cmdline() and is_chosen:
                    found.append(process)
        return found

    def ours(self) -> list[psutil.Process]:
        """The daemons on our own state folder, and whatever they have ever started."""
        for process in psutil.process_iter(["cmdline"]):
            if str(self.config.state_dir) in (process.info["cmdline"] or ()):
                with suppress(psutil.Error):
                    self.seen |= {process, *process.children()}
        self.seen = set(filter(is_alive, self.seen))
        return list(self.seen)

    async def watch(self) -> None:
        while True:
            self.report.most_sidecars = max(self.report.most_sidecars, len(self.find("sidecar")))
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
    parser.add_argument(
        "--prompt", default="Count from one to twenty.", help="each model must be sure of its first word"
    )
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pause", type=float, default=5, help="mean seconds between faults")
    options = parser.parse_args()
    async with rig.isolated():
        names = [catalog.find(settings.load(), name).name for name in options.models]
        report = await Soak(names, options.prompt, options.seed, options.pause).run(options.requests)
    print(json.dumps(asdict(report), indent=2))
    sys.exit(not report.is_clean)


if __name__ == "__main__":
    asyncio.run(main())
