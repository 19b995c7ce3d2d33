"""Documents that are written part by part."""

import asyncio
import random
import re
import sysconfig
import time
from pathlib import Path

from llm_gateway.writing import content, prompts
from llm_gateway.writing.parts import Part, divide
from llm_gateway.writing.rewriting import PART_CHARS

from . import peers, rig
from .bench import Bench, Result

_DOCS = Path(__file__).parent.parent / "docs"
_INSTRUCTION = "Correct the spelling mistakes."


def misspelt_document(size: int = 20_000) -> str:
    """Pages of the manual, with two letters swapped in one long word of twenty."""
    text = "\n".join((_DOCS / f"{name}.md").read_text() for name in ("architecture", "read", "commands", "install"))
    rng = random.Random(0)

    def swapped(word: re.Match) -> str:
        return word[0][:2] + word[0][3] + word[0][2] + word[0][4:] if rng.random() < 1 / 20 else word[0]

    return re.sub(r"(?<= )[a-z]{6,}(?= )", swapped, text[: text.rfind("\n\n", 0, size) + 1])


async def correcting(bench: Bench) -> None:
    """Ollama gets each part once. Our time includes the second try of a part that came back damaged."""
    source, output = bench.folder / "misspelt.md", bench.folder / "corrected.md"
    source.write_text(text := misspelt_document())
    parts = divide(Part(source.name, 1, text), PART_CHARS, peers.CONTEXT, copies_code=True)
    texts = [content.bare(part.text) for part in parts if not part.is_copied]

    async def theirs(peer: peers.Ollama, at_once: int) -> tuple[float, int]:
        slots = asyncio.Semaphore(at_once)

        async def one(part: str) -> str:
            async with slots:
                return await peer.chat([vars(each) for each in prompts.rewriting(_INSTRUCTION, part)], len(part) // 2)

        await peer.ask("Hello", 1)
        started = time.perf_counter()
        replies = await asyncio.gather(*map(one, texts))
        return time.perf_counter() - started, sum(map(len, replies))

    await bench.ask("Hello", 1)
    started = time.perf_counter()
    arguments = {"paths": str(source), "output_path": str(output), "split": "each", "model": "main"}
    await rig.call(bench.window, "write_with_local_llm", instruction=_INSTRUCTION, **arguments)
    ours = time.perf_counter() - started
    written = len(output.read_text()) - sum(len(part.text) for part in parts if part.is_copied)
    best, their_size = min([await theirs(*way) for way in zip(bench.ollamas.values(), (1, 4), strict=True)])
    shown = f"{ours:.0f} s, {written:,} characters", "Ollama", f"{best:.0f} s, {their_size:,} characters"
    ratio = best / ours
    bench.report(Result(f"Correcting 20 kB in {len(texts)} parts", *shown, f"{ratio:.2f}x", "2x", ratio >= 2, ratio))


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
