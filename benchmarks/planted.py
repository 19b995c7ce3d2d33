"""How often `read` returns one line planted in 10 MB of log, source or prose, and how it scales to 100 MB.

The source and the prose are Python's standard library and its docstrings. The log is generated.
"""

import argparse
import ast
import asyncio
import os
import random
import subprocess
import sys
import sysconfig
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

from . import ranking, rig

STYLES = ["shared", "paraphrased"]
# Each has the line, a question that shares a distinctive word with it, and one that shares no telling word.
NEEDLES = {
    "log": [
        (
            "INFO worker-3 lease for shard {w} moved to rack {n}",
            "Where did shard {w} end up?",
            "Which partition was relocated to other hardware?",
        ),
        (
            "WARN auth certificate {w} expires in {n} days",
            "How long is {w} still valid?",
            "Is any TLS credential about to lapse?",
        ),
        (
            "ERROR billing charge for {w} declined with code {n}",
            "Why did the {w} payment fail?",
            "Was a customer's card rejected?",
        ),
    ],
    "source": [
        (
            "    retry_limit_{w} = {n}",
            "What is the retry limit for {w}?",
            "How many attempts are made before giving up?",
        ),
        ("def flush{W}Queue(timeout={n}):", "Where is the {w} queue emptied?", "Which function drains pending work?"),
        (
            "    # {w} must stay below {n} or the buffer overflows",
            "What is the upper bound on {w}?",
            "Which ceiling prevents an overrun?",
        ),
    ],
    "prose": [
        (
            "The treaty of {W} was signed in the year {n}.",
            "When was the {W} agreement made?",
            "On what date was peace concluded?",
        ),
        ("Deliveries to {W} leave from dock {n} each morning.", "Which dock serves {W}?", "Where do shipments depart?"),
        (
            "Professor {W} measured a yield of {n} grams.",
            "What result did {W} obtain?",
            "How much product did the scientist weigh?",
        ),
    ],
}


def log_lines(rng: random.Random) -> Iterator[str]:
    kinds = [
        "INFO api GET /v1/orders/{a} 200 {b}ms user={a:x}",
        "INFO worker-{c} finished job {a} on shard {b}",
        "DEBUG cache hit ratio 0.{b} for rack {c}",
        "INFO billing payment {a} accepted, still valid",
        "WARN db slow query took {b}ms on replica {c}",
        "ERROR api upstream timed out after {b}ms, retrying request {a:x}",
    ]
    for second in range(1 << 40):
        text = rng.choices(kinds, [50, 25, 15, 7, 2, 1])[0].format(
            a=rng.getrandbits(24), b=rng.randrange(999), c=rng.randrange(9)
        )
        yield f"2026-03-14T{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}Z {text}"


def library(kind: str) -> Iterator[str]:
    warnings.simplefilter("ignore")
    lines = []
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-r]*/*.py")) + sorted(
        Path(sysconfig.get_path("stdlib")).glob("*.py")
    ):
        text = path.read_text(errors="replace")
        if kind == "prose":
            try:
                nodes = [
                    node
                    for node in ast.walk(ast.parse(text))
                    if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Module)
                ]
            except SyntaxError:
                continue
            text = "\n".join(" ".join(filter(None, [ast.get_docstring(node)])) for node in nodes)
        lines += filter(None, text.split("\n"))
    while True:
        yield from lines


def haystack(kind: str, size: int) -> list[str]:
    lines = []
    for line in log_lines(random.Random(0)) if kind == "log" else library(kind):
        lines.append(line)
        if (size := size - len(line) - 1) < 0:
            return lines
    raise AssertionError


def read(question: str, path: Path) -> tuple[str, float, float]:
    """The result, the seconds, and the command's peak memory in MB."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*rig.COMMAND, "read", question, path.name, "--model", "tiny"],
        cwd=path.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return output, time.perf_counter() - started, usage.ru_maxrss / 1000


def trials(folder: Path, count: int, styles: list[str], with_model: bool) -> None:
    haystacks = {kind: haystack(kind, 10_000_000) for kind in NEEDLES}
    found = dict.fromkeys(styles, 0)
    for seed in range(count):
        rng, kind = random.Random(seed), list(NEEDLES)[seed % 3]
        word = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4))) + "x"
        needle, *questions = (
            text.format(w=word, W=word.title(), n=rng.randint(2, 1999)) for text in rng.choice(NEEDLES[kind])
        )
        lines, at = haystacks[kind], rng.randrange(len(haystacks[kind]))
        stamp = lines[at][:21] if kind == "log" else ""
        (path := folder / "input.txt").write_text("\n".join([*lines[:at], stamp + needle, *lines[at:]]))
        for style, question in zip(STYLES, questions, strict=True):
            if style not in found:
                continue
            output = read(question, path)[0] if with_model else ranking.evidence(question, [str(path)])
            found[style] += any(f":{at + 1}: " in line and needle.strip() in line for line in output.split("\n"))
    print(", ".join(f"{style}: {hits} of {count}" for style, hits in found.items()))


def scale(folder: Path) -> None:
    for kind, question in (("log", "Why did it fail?"), ("source", "Where is the socket timeout set?")):
        for megabytes in (10, 100):
            with (path := folder / "input.txt").open("w") as file:
                lines = log_lines(random.Random(0)) if kind == "log" else library(kind)
                while file.tell() < megabytes * 1e6:
                    file.write("\n".join(next(lines) for _ in range(1000)) + "\n")
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "benchmarks.ranking", question, path], stdout=subprocess.DEVNULL, check=True
            )
            own = time.perf_counter() - started
            _, seconds, memory = read(question, path)
            print(f"{kind} {megabytes} MB: {seconds:.1f} s in all, {own:.1f} s without the model, {memory:.0f} MB")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["trials", "scale"])
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--styles", nargs="+", choices=STYLES, default=STYLES)
    parser.add_argument("--no-model", action="store_true", help="ranking alone")
    options = parser.parse_args()
    async with rig.isolated() as folder:
        scale(folder) if options.what == "scale" else trials(
            folder, options.count, options.styles, not options.no_model
        )


if __name__ == "__main__":
    asyncio.run(main())
