"""What git ignores, read from its files. Running git in a stranger's repository could run their code."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ..claude import repository


@dataclass(frozen=True)
class Ignore:
    layers: tuple[tuple[str, GitIgnoreSpec], ...] = ()
    """Each folder, with a slash at its end, and its patterns. The innermost comes first."""

    @classmethod
    def above(cls, folder: Path) -> "Ignore":
        """The patterns that reach this folder from its repository, if it is in one."""
        ignore = cls()
        if top := repository.top_of(folder):
            ignore = ignore._with(top, _global_file())._with(top, repository.shared_folder(top) / "info/exclude")
            for parent in reversed(folder.parents):
                if parent.is_relative_to(top):
                    ignore = ignore.inside(parent)
        return ignore

    def inside(self, folder: Path) -> "Ignore":
        return self._with(folder, folder / ".gitignore")

    def matches(self, path: Path, *, is_folder: bool) -> bool:
        text = f"{path}/" if is_folder else str(path)
        for folder, spec in self.layers:
            if (verdict := spec.check_file(text.removeprefix(folder)).include) is not None:
                return verdict
        return False

    def _with(self, folder: Path, file: Path) -> "Ignore":
        if not (os.path.isfile(file) and os.access(file, os.R_OK)):
            return self
        patterns: list[GitIgnoreSpecPattern] = []
        for line in file.read_text(encoding="utf-8-sig", errors="replace").splitlines():
            with suppress(ValueError, re.error):  # git passes over a malformed line too.
                patterns += GitIgnoreSpec.from_lines([line]).patterns
        return Ignore(((str(folder).rstrip("/") + "/", GitIgnoreSpec(patterns)), *self.layers))


def _global_file() -> Path:
    command = ["git", "config", "--global", "--path", "core.excludesFile"]
    with suppress(OSError, subprocess.SubprocessError):
        return Path(subprocess.run(command, cwd="/", capture_output=True, text=True, check=True).stdout.strip())
    return Path.home() / ".config/git/ignore"
