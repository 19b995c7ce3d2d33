"""Documents that are written part by part."""

import asyncio
import random
import re
import sysconfig
import time
from pathlib import Path

from llm_gateway.files.guard import Guard
from llm_gateway.inference.completion import Listener, Reply, Request
from llm_gateway.models.model import Model
from llm_gateway.progress import Progress
from llm_gateway.tasks import write
from llm_gateway.tasks.window import Window
from llm_gateway.writing.commission import Commission

from . import peers, rig
from .bench import Bench, Result

_DOCS = Path(__file__).parent.parent / "docs"


def misspelt_document(size: int = 20_000) -> str:
    """Pages of the manual, with two letters swapped in one long word of twenty."""
    text = "\n".join((_DOCS / f"{name}.md").read_text() for name in ("architecture", "read", "commands", "install"))
    rng = random.Random(0)

    def swapped(word: re.Match) -> str:
        return word[0][:2] + word[0][3] + word[0][2] + word[0][4:] if rng.random() < 1 / 20 else word[0]

    return re.sub(r"(?<= )[a-z]{6,}(?= )", swapped, text[: text.rfind("\n\n", 0, size) + 1])


async def correcting(bench: Bench) -> None:
    """Ollama gets the very requests that we sent: each part, and then the pieces of those that came back damaged."""
    (bench.folder / "misspelt.md").write_text(misspelt_document())
    window, sent = Window(), list[Request]()
    complete = window.dispatcher.complete

    async def noting(model: Model, request: Request, listener: Listener) -> Reply:
        sent.append(request)
        return await complete(model, request, listener)

    async def theirs(peer: peers.Ollama, at_once: int, requests: list[Request]) -> float:
        slots = asyncio.Semaphore(at_once)

        async def one(request: Request) -> None:
            text = request.messages[-1].content
            async with slots:  # We end a loop early, so theirs may not run on for long either.
                await peer.chat([vars(each) for each in request.messages], min(request.max_tokens, 64 + len(text) // 2))

        await peer.ask("Hello", 1)
        started = time.perf_counter()
        await asyncio.gather(*map(one, requests))
        return time.perf_counter() - started

    window.dispatcher.complete = noting
    await bench.ask("Hello", 1)
    commission = Commission("Correct the spelling mistakes.", "corrected.md", ["misspelt.md"], "each", "main")
    receipt = await write.write(window, commission, Guard(bench.folder), Progress())
    ways = list(zip(bench.ollamas.values(), (1, 4), strict=True))
    first, way = min([(await theirs(*way, sent[: receipt.parts]), way) for way in ways], key=lambda pair: pair[0])
    whole = first + await theirs(*way, sent[receipt.parts :])
    work, ours = f"Correcting 20 kB, in {receipt.parts} parts and {len(sent) - receipt.parts} more", receipt.seconds
    shown = (
        f"{ours:.0f} s",
        "Ollama",
        f"{whole:.0f} s ({first:.0f} s for the first parts alone)",
        f"{whole / ours:.2f}x",
    )
    bench.report(Result(work, *shown, "2x", whole / ours >= 2, whole / ours))


async def copying_files(bench: Bench) -> None:
    """The command, with a URL model that answers with its input."""
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    pages = "\n".join(page.read_text() for page in sorted(_DOCS.glob("*.md")))
    inputs = {
        "Markdown": ("md", "".join(pages.replace(" the ", f" the {n} ") for n in range(1 + 10**6 // len(pages)))),
        "Python": ("py", "".join(file.read_text(errors="replace") for file in library)[: 10**6]),
    }
    with peers.stand_in(lambda text: text) as url, (bench.folder / "models/models.toml").open("a") as entries:
        print(f'\n[copier]\nurl = "{url}"', file=entries, flush=True)
        for name, (suffix, text) in inputs.items():
            source, output = bench.folder / f"big.{suffix}", bench.folder / f"copy.{suffix}"
            source.write_text(text)
            started = time.perf_counter()
            options = ["-o", output, "--split", "each", "--model", "copier"]
            peak = await rig.peak_memory([*rig.COMMAND, "write", "Copy it.", source, *options])
            is_same = output.read_bytes() == source.read_bytes()
            shown = (
                f"{'unchanged' if is_same else 'changed'}; {time.perf_counter() - started:.1f} s, {peak / 1e6:.0f} MB"
            )
            bench.report(
                Result(f"1 MB of {name}, with a stand-in that copies", shown, "", "", "", "unchanged", is_same)
            )
