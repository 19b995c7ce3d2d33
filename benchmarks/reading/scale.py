"""Time and peak memory."""

import itertools
import shutil
from pathlib import Path
from statistics import median

from . import cases, haystacks
from .checkout import Checkout

_ROUNDS = 5
_LARGE = 100_000_000


async def small(checkout: Checkout, folder: Path) -> None:
    """On a set of questions. None is asked twice, so that no answer can have been kept."""
    questions = [case.question for case in cases.read(folder)]
    corpus = folder / "corpus"
    runs = [checkout.command(question, corpus) for question in questions[: _ROUNDS + 1]][1:]
    name = f"{sum(path.stat().st_size for path in corpus.rglob('*') if path.is_file()) / 1e6:.1f} MB of source"
    seconds, peak = [run.seconds for run in runs], max(run.megabytes for run in runs)
    print(f"{name}, as a command: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s, {peak:.0f} MB")
    if not checkout.instead:
        async with checkout.window(corpus) as ask:
            first, *later = [(await ask(question)).seconds for question in questions[: _ROUNDS + 1]]
        print(f"{name}, over MCP: first {first:.2f} s, then median {median(later):.2f} s, slowest {max(later):.2f} s")


def large(checkout: Checkout, folder: Path) -> None:
    for name, question, write in (
        ("log", "Why were requests retried?", _write_log),
        ("source, in one file", "Where is the socket timeout set?", _write_source),
        ("source, in many files", "Where is the socket timeout set?", _write_tree),
    ):
        folder.mkdir(exist_ok=True)
        write(folder)
        run = checkout.command(question, folder)
        print(f"{_LARGE / 1e6:.0f} MB of {name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
        shutil.rmtree(folder)


def _write_log(folder: Path) -> None:
    (folder / haystacks.FILE_NAMES["log"]).write_text("\n".join(haystacks.lines("log", _LARGE)))


def _write_source(folder: Path) -> None:
    (folder / haystacks.FILE_NAMES["source"]).write_text("\n".join(haystacks.lines("source", _LARGE)))


def _write_tree(folder: Path) -> None:
    room = _LARGE
    for number, path in enumerate(itertools.cycle(haystacks.library_files())):
        text = f"# File {number}, so that it is no copy of another.\n{path.read_text(errors='replace')}"
        if (room := room - (folder / f"{number}_{path.name}").write_text(text)) < 0:
            return
