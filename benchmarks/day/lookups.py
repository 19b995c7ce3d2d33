"""Questions about code, a PDF and a log."""

import random
import shutil
import tomllib
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from ..digests.toolbox import Toolbox
from ..reading import haystacks
from .script import Call, Task, Verdict, bash, until_found

PDF = Path("/usr/share/doc/shared-mime-info/shared-mime-info-spec.pdf")
NAMED, UNNAMED = "Questions with a name to search for", "Other questions"
_PATHS = {"code": "pip", "pdf": "spec.pdf", "log": "app.log"}
_LOG_BYTES = 1_000_000
_NEAR = 30  # A line this close to the answer leads Claude there, and it reads as many on either side of that line.
_DISTINCT = 20  # A shorter line could have come from anywhere.


@dataclass(frozen=True)
class Lookup:
    root: Path
    source: str
    searches: list[str]
    facts: list[str]
    question: str | None = None
    named: bool = False
    line: str | None = None

    def plain(self) -> Generator[Call, str]:
        for search in self.searches:
            yield from self._and_around(bash(search))

    def gateway(self, max_chars: int | None) -> Generator[Call, str]:
        arguments = {"paths": _PATHS[self.source], "question": self.question, "max_chars": max_chars}
        yield from self._and_around(Call("read_with_local_llm", {k: v for k, v in arguments.items() if v}))
        yield from self.plain()

    def count(self, seen: str) -> Verdict:
        return Verdict(sum(fact in seen for fact in self.facts), len(self.facts))

    def _and_around(self, call: Call) -> Generator[Call, str]:
        """The call, and then a ranged Read if it showed source code near the answer. Claude never picks a wrong hit."""
        shown = yield call
        for path in sorted((self.root / "pip").rglob("*.py")) if self.source == "code" else []:
            lines = [line.strip() for line in path.read_text().split("\n")]
            leads = [
                (abs(index - answer), index)
                for answer in (index for index, line in enumerate(lines) if self.facts[0] in line)
                for index, line in enumerate(lines)
                if abs(index - answer) < _NEAR and len(line) >= _DISTINCT and line in shown
            ]
            if leads:
                window = {"offset": max(1, min(leads)[1] - _NEAR + 1), "limit": 2 * _NEAR}
                yield Call("Read", {"file_path": str(path.relative_to(self.root)), **window})


def tasks(root: Path, tools: Toolbox, max_chars: int | None) -> list[Task]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    pip = next(tools.folder.glob("python/lib/*/site-packages/pip/_internal"))
    shutil.copytree(pip, root / "pip", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PDF, root / "spec.pdf")
    (root / "app.log").write_text(_log([entry["line"] for entry in entries["log"] if "line" in entry]))
    found = []
    for source in entries:
        for number, entry in enumerate(entries[source], 1):
            lookup = Lookup(root, source, **entry)
            scripts = (until_found(lookup.count, calls) for calls in (lookup.plain(), lookup.gateway(max_chars)))
            found.append(Task(f"{source}-{number}", NAMED if lookup.named else UNNAMED, *scripts, "read"))
    return found


def _log(planted: list[str]) -> str:
    lines, rng = haystacks.lines("log", _LOG_BYTES), random.Random(0)
    for line in planted:
        index = rng.randrange(len(lines))
        lines[index] = f"{lines[index].split()[0]} {line}"
    return "\n".join(lines) + "\n"
