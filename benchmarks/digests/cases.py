"""A project with faults planted in it, and the running of its real tool."""

import shlex
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .logs import Cause, Log
from .toolbox import Toolbox


@dataclass(frozen=True)
class Case:
    name: str
    command: str
    origin: str
    plant: Callable[[Path, Toolbox], list[Cause]]
    """Writes the project in an empty folder, and says what is wrong with it."""

    def run(self, tools: Toolbox, output: Path, command: list[str] | None = None) -> tuple[int, list[Cause]]:
        """Runs on a fresh project, with both streams in one file, as Claude Code has them."""
        with tempfile.TemporaryDirectory() as scratch, output.open("wb") as file:
            project = Path(scratch, "project")
            project.mkdir()
            causes = self.plant(project, tools)
            status = subprocess.call(
                command or shlex.split(self.command),
                cwd=project,
                env=tools.environment(home=Path(scratch)),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                timeout=300,
            )
        return status, causes

    def capture(self, tools: Toolbox, folder: Path) -> str:
        """Stores the log, unless the tool itself did not report what was planted. Says which."""
        path = folder / f"{self.name}.log"
        path.with_suffix(".json").unlink(missing_ok=True)
        status, causes = self.run(tools, path)
        log = Log(path, self.name, self.command, status, self.origin, causes)
        if (missed := log.missed(log.text)) or bool(status) != bool(causes):
            return f"{self.name}: NOT STORED, exit {status}, and the output lacks {str(missed)[:300]}"
        log.save()
        return f"{self.name}: exit {status}, {len(causes)} causes, {len(log.text):,} characters"


def write(project: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
