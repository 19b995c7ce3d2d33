"""Questions about real codebases, put to `read` and to one grep each."""

import itertools
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .checkout import Checkout, Output

_ENOUGH_LINES = 10  # Of a long function, a part may answer.


@dataclass(frozen=True)
class _Showing:
    lines: int
    out_of: int
    characters: int

    @property
    def is_enough(self) -> bool:
        return self.lines >= min(self.out_of / 2, _ENOUGH_LINES)

    def __str__(self) -> str:
        return f"{self.lines} of {self.out_of} lines, in {self.characters:,} characters"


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
            rows.append([_Showing(len(each.cited(path) & place), len(place), len(each.text)) for each in outputs])
            print(f"| {name} | {entry['question']} | {' | '.join(map(str, rows[-1]))} |")
    print(f"| All | {len(rows)} questions | {' | '.join(map(_totals, zip(*rows, strict=True)))} |")


def _totals(column: tuple[_Showing, ...]) -> str:
    pointed, shown = sum(each.lines > 0 for each in column), sum(each.is_enough for each in column)
    return f"pointed to {pointed}, shown {shown}, median {median(each.characters for each in column):,.0f} characters"


def _grep(pattern: str, folder: Path) -> Output:
    result = subprocess.run(["grep", "-rniIE", pattern, "."], cwd=folder, capture_output=True, text=True)
    return Output(result.stdout, 0)


def _block(path: Path, opening: str) -> set[int]:
    """The numbers of its lines that are not blank."""
    lines = [(number, line) for number, line in enumerate(path.read_text().split("\n"), 1) if line.strip()]
    starts = [index for index, (_, line) in enumerate(lines) if opening in line]
    if len(starts) != 1:
        raise SystemExit(f"{len(starts)} lines of {path} have {opening!r}. Use the version that codebases.toml names.")
    (first, head), *rest = lines[starts[0] :]

    def is_inside(numbered: tuple[int, str]) -> bool:
        deeper = _depth(numbered[1]) - _depth(head)
        return deeper > 0 or (deeper == 0 and numbered[1].strip().startswith(")"))

    return {first, *(number for number, _ in itertools.takewhile(is_inside, rest))}


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
