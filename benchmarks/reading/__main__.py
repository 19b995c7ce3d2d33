"""Measures `read`. Run `llm-gateway pull embeddings` first."""

import argparse
import asyncio
from pathlib import Path

from .. import rig
from . import codebases, functions, manuals, planted, recall, scale
from .checkout import Checkout


def _path(text: str) -> Path:
    return Path(text).resolve()


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--checkout", type=_path, default=Path(__file__).resolve().parents[2], help="the one to measure"
    )
    parser.add_argument("--instead", metavar="ARGUMENTS", help="Python's, for a stand-in that takes QUESTION PATH")
    jobs = parser.add_subparsers(dest="job", required=True)

    job = jobs.add_parser("sets", help="write the sets of questions, in dev/ and held-out/")
    job.add_argument("folder", type=_path)

    job = jobs.add_parser("recall", help=recall.__doc__)
    job.add_argument("sets", nargs="+", type=_path)
    job.add_argument("--count", type=int, help="only the first questions of each")

    job = jobs.add_parser("planted", help=planted.__doc__)
    job.add_argument("--split", choices=["dev", "held-out"], default="dev")
    job.add_argument("--size", type=int, default=200_000, help="in bytes")
    job.add_argument("--count", type=int, default=30, help="30 plants each line once")
    job.add_argument("--styles", nargs="+", choices=planted.STYLES, default=planted.STYLES)

    job = jobs.add_parser("speed", help="time on one set, as a command and over MCP")
    job.add_argument("set", type=_path)

    jobs.add_parser("scale", help="time and peak memory on 100 MB")

    job = jobs.add_parser("codebases", help=codebases.__doc__)
    job.add_argument("--pip", type=_path, required=True, help="pip's _internal/")
    job.add_argument("--npm", type=_path, required=True, help="npm's lib/")
    job.add_argument("--llama", type=_path, required=True, help="llama.cpp's common/")
    return parser.parse_args()


async def main() -> None:
    options = _options()
    checkout = Checkout(options.checkout, options.instead)
    async with rig.isolated() as folder:
        (work := folder / "work").mkdir()
        match options.job:
            case "sets":
                functions.build(options.folder)
                manuals.build(options.folder)
            case "recall":
                for each in filter(Path.is_dir, options.sets):
                    await recall.measure(checkout, each, options.count)
            case "planted":
                await planted.measure(checkout, work, options.split, options.size, options.count, options.styles)
            case "speed":
                await scale.small(checkout, options.set)
            case "scale":
                scale.large(checkout, work)
            case "codebases":
                sources = {"pip": options.pip, "npm": options.npm, "llama.cpp": options.llama}
                codebases.measure(checkout, work, sources)


asyncio.run(main())
