"""Replay a scripted working day through the real Claude Code, with and without the gateway, and count its cost."""

import argparse
import shutil
import tempfile
from pathlib import Path

from ..digests.toolbox import Toolbox
from . import builds, bulk, lookups, report
from .script import Task
from .session import Session

PARTS = ["builds", "questions", "table", "translation"]


def lay_out(root: Path, args: argparse.Namespace) -> list[Task]:
    """Writes the inputs of the chosen parts in `root`."""
    tools = Toolbox(args.tools)
    parts = {
        "builds": lambda: [builds.task(name, root, tools) for name in [*builds.PASSING, *builds.FAILING]],
        "questions": lambda: lookups.tasks(root, tools, args.max_chars),
        "table": lambda: [bulk.table(root, args.messages)],
        "translation": lambda: [bulk.translation(root)],
    }
    return [task for part in PARTS if part in args.only for task in parts[part]()]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.day", description=__doc__)

    def path(name: str, text: str, required: bool = False) -> None:
        parser.add_argument(name, type=lambda value: Path(value).absolute(), required=required, help=text)

    path("--driver", "the program that makes given tool calls through Claude Code, offline", required=True)
    path("--claude", "the Claude Code command", required=True)
    path("--tools", "FOLDER/tools, after `python -m benchmarks.digests install FOLDER`", required=True)
    path("--messages", "for the table: a folder with messages.csv, examples.csv and truth.csv")
    path("--transcript", "a file in which to save every call and result")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts of the day to play")
    parser.add_argument("--max-chars", type=int, help="for each read, in place of the default")
    args = parser.parse_args()
    if "table" in args.only and not args.messages:
        parser.error("the table needs --messages. Give it, or leave the table out with --only.")
    if "questions" in args.only and not (lookups.PDF.exists() and shutil.which("pdftotext")):
        parser.error("the questions need a PDF and pdftotext. Run `apt-get install shared-mime-info poppler-utils`.")
    return args


def main() -> None:
    args = parse()
    with tempfile.TemporaryDirectory() as scratch:
        # Paths show in results, so the two folders have names of one length.
        plain, ours = (
            Session(args.driver, args.claude, Path(scratch, name), Toolbox(args.tools), has_gateway)
            for name, has_gateway in (("a", False), ("b", True))
        )
        pairs = list(zip(*(side.play(lay_out(side.root, args)) for side in (plain, ours)), strict=True))
        if args.transcript:
            report.save_transcript(pairs, args.transcript)
        print(report.by_task(pairs), report.by_kind(pairs, ours.overhead), sep="\n\n", end="\n\n")
        print(report.beside_ledger(pairs, ours.overhead, *ours.ledger()), ours.describe(), report.CAVEAT, sep="\n\n")


if __name__ == "__main__":
    main()
