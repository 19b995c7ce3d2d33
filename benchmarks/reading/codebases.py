"""Questions about real codebases, put to `read` and to one grep each."""

import itertools
import shutil
import subprocess
import tomllib
from pathlib import Path
from statistics import median

from .checkout import Checkout, Output


def measure(checkout: Checkout, work: Path, sources: dict[str, Path]) -> None:
    print("| Codebase | Question | `read` | grep |\n|---|---|---|---|")
    rows = []
    for name, entries in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        # A copy, since git ignores a virtual environment, and so does `read`.
        folder = shutil.copytree(sources[name], work / name, ignore=shutil.ignore_patterns("__pycache__"))
        for entry in entries:
            path, opening = entry["place"]
            place = _block(folder / path, opening)
            outputs = checkout.command(entry["question"], folder), _grep(entry["grep"], folder)
            rows.append([(not output.cited(path).isdisjoint(place), len(output.text)) for output in outputs])
            cells = (f"{'shown' if is_shown else 'missed'}, {size:,}" for is_shown, size in rows[-1])
            print(f"| {name} | {entry['question']} | {' | '.join(cells)} |")
    totals = (
        f"{sum(is_shown for is_shown, _ in column)} of {len(column)}, median {median(size for _, size in column):,.0f}"
        for column in zip(*rows, strict=True)
    )
    print(f"| All | Shown, and characters | {' | '.join(totals)} |")


def _grep(pattern: str, folder: Path) -> Output:
    result = subprocess.run(["grep", "-rniIE", pattern, "."], cwd=folder, capture_output=True, text=True)
    return Output(result.stdout, 0)


def _block(path: Path, opening: str) -> range:
    lines = path.read_text().split("\n")
    starts = [number for number, line in enumerate(lines, 1) if opening in line]
    if len(starts) != 1:
        raise SystemExit(f"{len(starts)} lines of {path} have {opening!r}. Use the version that codebases.toml names.")
    depth = _depth(lines[starts[0] - 1])

    def is_inside(line: str) -> bool:
        return not line.strip() or _depth(line) > depth or (_depth(line) == depth and line.strip().startswith(")"))

    return range(starts[0], starts[0] + 1 + len(list(itertools.takewhile(is_inside, lines[starts[0] :]))))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
