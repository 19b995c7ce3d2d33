"""Break projects with their real toolchains, and score what each method keeps of the output."""

import argparse
import os
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from llm_gateway.digest.decide import SHORT

from . import (
    compilers,
    held_out,
    languages,
    logs,
    long_failures,
    methods,
    other_tools,
    passing,
    published,
    scoring,
    timing,
)
from .toolbox import Toolbox

MODULES = languages, published, compilers, other_tools, long_failures, passing, held_out
CASES = {case.name: case for module in MODULES for case in module.CASES}


def capture(folder: Path, tools: Toolbox, pattern: str) -> None:
    for case in CASES.values():
        if fnmatch(case.name, pattern):
            (place := folder / ("untuned" if case in held_out.CASES else "dev")).mkdir(exist_ok=True)
            print(case.capture(tools, place), flush=True)


def groups(folder: Path, ci_folders: list[Path]) -> dict[str, list[logs.Log]]:
    dev, unseen = logs.captured(folder / "dev"), logs.captured(folder / "untuned")
    cut = [log for log in dev + unseen if log.status and methods.claude_code(log).text != log.text]
    found = {
        "Cut failures, not tuned on": [log for log in unseen if log in cut],
        "Cut failures, tuned on": [log for log in dev if log in cut],
        "Failures that are shown whole": [log for log in dev + unseen if log.status and log not in cut],
        "Successes": [log for log in dev + unseen if not log.status and len(log.text) > SHORT],
        **{f"CI logs in {place.name}": logs.from_ci(place) for place in ci_folders},
    }
    return {title: members for title, members in found.items() if members}


def score(folder: Path, tools: Toolbox, ci_folders: list[Path], with_peers: bool) -> None:
    def answers(log: logs.Log) -> dict[str, methods.Shown]:
        return {
            scoring.BASELINE: methods.claude_code(log),
            "tail -50": methods.tail(log),
            **(methods.peers(log, CASES.get(log.name), tools, folder / "peers") if with_peers else {}),
            scoring.OURS: methods.ours(log),
        }

    for title, members in groups(folder, ci_folders).items():
        print(scoring.table(title, [(log, answers(log)) for log in members]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.digests", description=__doc__)
    parser.add_argument("step", choices=["install", "capture", "score", "time"])
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="holds the tools and the logs")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the cases to capture")
    parser.add_argument("--ci", type=lambda text: Path(text).resolve(), action="append", default=[], metavar="FOLDER")
    parser.add_argument("--no-peers", action="store_true", help="score without rtk and headroom")
    args = parser.parse_args()
    tools = Toolbox(args.folder / "tools")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LOCAL_LLM_STATE_DIR"] = f"{scratch}/state"
        match args.step:
            case "install":
                tools.install()
            case "capture":
                capture(args.folder, tools, args.only)
            case "score":
                score(args.folder, tools, args.ci, not args.no_peers)
            case "time":
                timing.report(args.folder / "dev/pytest-100.log", Path(scratch))


if __name__ == "__main__":
    main()
