"""A set of questions is a folder with `corpus/` and `questions.jsonl`."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    question: str
    answers: list[str]
    """The texts that answer it."""
    path: str | None = None
    lines: list[int] | None = None
    """With `path`, for a function: the numbers of its lines that are not blank."""
    name: str | None = None


def write(folder: Path, files: dict[str, str], cases: list[Case]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        (path := folder / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    rows = (json.dumps(asdict(case), ensure_ascii=False) + "\n" for case in cases)
    (folder / "questions.jsonl").write_text("".join(rows))
    print(f"{folder}: {len(cases)} questions on {sum(len(text.encode()) for text in files.values()):,} bytes")


def read(folder: Path) -> list[Case]:
    rows = map(json.loads, (folder / "questions.jsonl").read_text().strip().split("\n"))
    return [Case(**{key: row[key] for key in row if key in Case.__annotations__}) for row in rows]
