"""The contenders, started and ready."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from llm_gateway import settings
from llm_gateway.engine import binary, launch
from llm_gateway.install import pull
from llm_gateway.models import catalog, embedding
from llm_gateway.models.model import LocalModel, Origin
from llm_gateway.progress import Progress
from llm_gateway_supervisor import client
from llm_gateway_supervisor.protocol import Acquire

from . import peers, rig


@dataclass(frozen=True)
class Result:
    work: str
    ours: str
    peer: str
    theirs: str
    outcome: str
    target: str = ""
    met: bool | None = None
    ratio: float | None = None
    """How many times as fast we are, for the chart."""

    def __str__(self) -> str:
        theirs = f"{self.peer}: {self.theirs}" if self.peer else ""
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        return f"| {' | '.join([self.work, self.ours, theirs, self.outcome, self.target, verdict])} |"


@dataclass
class Bench:
    folder: Path
    window: rig.Client
    bare: peers.Bare
    ollamas: dict[str, peers.Ollama]
    """Under each of its settings. It is credited with the fastest."""
    store: Path
    """Where the peers are installed."""
    model: Path
    data: Path | None
    results: list[Result] = field(default_factory=list)

    async def ask(self, prompt: str, max_tokens: int, model: str = "main", window: rig.Client | None = None) -> str:
        text = await rig.call(window or self.window, "ask_local_llm", prompt=prompt, max_tokens=max_tokens, model=model)
        return text.rpartition("\n\n")[0]

    async def sidecar(self) -> peers.Bare:
        """Our own llama-server, to be asked directly."""
        chosen = settings.load()
        async with client.lease(
            chosen.daemon, Acquire(await launch.plan(chosen, catalog.find(chosen, "main")))
        ) as lease:
            return peers.Bare(self.bare.http, lease.grant.url, lease.grant.key)

    def report(self, result: Result) -> None:
        self.results.append(result)
        print(result, flush=True)

    def compare(self, work: str, ours: rig.Times, peer: str, theirs: rig.Times, least: float | None) -> None:
        ratio = theirs.median / ours.median
        target = (f"{least:g}x", ratio >= least) if least else ("", None)
        self.report(Result(work, str(ours), peer, str(theirs), f"{ratio:.2f}x", *target, ratio))


def fastest(times: dict[str, rig.Times], prefix: str = "ollama") -> rig.Times:
    return min((each for name, each in times.items() if name.startswith(prefix)), key=lambda each: each.median)


@asynccontextmanager
async def prepared(data: Path | None) -> AsyncIterator[Bench]:
    """Uses the engine and the `tiny` that `llm-gateway setup --model tiny` has installed."""
    installed = settings.load()
    engine, tiny, store = binary.find(installed), catalog.find(installed, "tiny"), installed.vendor_dir / "benchmarks"
    tiny.check()
    origin = Origin("HuggingFaceTB/SmolLM2-135M-Instruct", 145_000_000, "llama", convert=True)
    other = LocalModel(name="other", path=store / "other.gguf", context=peers.CONTEXT, origin=origin)
    if not other.is_present:
        pull.of_model(other).run(Progress())
    program = await peers.install_ollama(store / "ollama")
    models = {"main": tiny.path, "other": other.path}

    async with rig.isolated() as folder:
        (folder / "models").mkdir()
        (folder / "models" / embedding.FOLDER_NAME).symlink_to(embedding.folder_of(installed))
        entries = {name: {"path": str(path), "temperature": 0} for name, path in models.items()}
        (folder / "models/models.toml").write_text(tomli_w.dumps(entries))
        os.environ.update(LOCAL_LLM_PROJECT_DIR=str(folder), LOCAL_LLM_SERVER_BIN=str(engine.path))
        os.environ.update(LOCAL_LLM_ROOTS=os.pathsep.join(map(str, filter(None, [folder, data]))))
        async with (
            rig.window() as window,
            peers.bare(engine, tiny.path) as bare,
            peers.ollama(program, folder, models, flash_attention="0") as plain,
            peers.ollama(program, folder, models, flash_attention="1", num_parallel="4") as tuned,
        ):
            yield Bench(folder, window, bare, {"ollama": plain, "ollama tuned": tuned}, store, tiny.path, data)
