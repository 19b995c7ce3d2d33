"""A command's stored output with what a reader needs from it, and the rule by which that counts as kept."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

COLOUR = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")

Fact = list[str]
"""Spellings, of which any one will do."""
Cause = list[Fact]
"""The facts that a developer needs to fix one fault, of which all must be there."""


@dataclass(frozen=True)
class Log:
    path: Path
    name: str
    command: str
    status: int
    origin: str
    causes: list[Cause]

    @property
    def text(self) -> str:
        return self.path.read_bytes().decode(errors="replace")

    def missed(self, shown: str) -> list[Cause]:
        """The causes that `shown` lacks, each reduced to its missing facts."""
        plain = COLOUR.sub("", shown)
        lacking = ([fact for fact in cause if not any(s in plain for s in fact)] for cause in self.causes)
        return [facts for facts in lacking if facts]

    def save(self) -> None:
        fields = {key: value for key, value in asdict(self).items() if key not in ("path", "name")}
        self.path.with_suffix(".json").write_text(json.dumps(fields, indent=1))


def captured(folder: Path) -> list[Log]:
    return [
        Log(path.with_suffix(".log"), path.stem, **json.loads(path.read_text()))
        for path in sorted(folder.glob("*.json"))
    ]


def from_ci(folder: Path) -> list[Log]:
    """Failed CI runs. Each critical fact that the log spells out counts as one cause."""
    logs = []
    for path in sorted(folder.glob("*/raw.log")):
        whole = COLOUR.sub("", path.read_bytes().decode(errors="replace"))
        facts = [
            [text.strip() for text in (signal.get("value"), signal.get("file"), *signal.get("aliases", [])) if text]
            for signal in json.loads(path.with_name("ground_truth.json").read_text())["required_signals"]
            if signal["importance"] == "critical"
        ]
        causes = [[fact] for fact in facts if any(spelling in whole for spelling in fact)]
        logs.append(Log(path, path.parent.name, "make ci", 1, "CI", causes))
    return logs
