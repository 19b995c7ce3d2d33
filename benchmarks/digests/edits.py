"""Faults planted by replacing a piece of a project's text."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .cases import Case
from .logs import Cause
from .toolbox import Toolbox


@dataclass(frozen=True)
class Edit:
    file: str
    old: str
    new: str
    facts: tuple[str, ...] = ()
    """`$line` is the line of the edit, and ` | ` parts the spellings of a fact. An edit with no facts is harmless."""

    def apply(self, project: Path) -> Cause:
        path = project / self.file
        text = path.read_text()
        line = text.count("\n", 0, text.index(self.old)) + 1
        path.write_text(text.replace(self.old, self.new, 1))
        return [fact.replace("$line", str(line)).split(" | ") for fact in self.facts]


@dataclass(frozen=True)
class Project:
    """A sound project, and the command that is run on it."""

    name: str
    command: str
    origin: str
    unpack: Callable[[Path, Toolbox], object]

    def broken(self, name: str, *edits: Edit) -> Case:
        def plant(project: Path, tools: Toolbox) -> list[Cause]:
            self.unpack(project, tools)
            return [cause for edit in edits if (cause := edit.apply(project))]

        return Case(f"{self.name}-{name}", self.command, self.origin, plant)
