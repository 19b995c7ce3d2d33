"""Every place from which Claude Code takes settings."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from . import policy, repository
from .config import Source, config_dir, read, read_json

BLOCKS_READS = "blockReadsOutsideWorkingDirectories"
BLOCKS_WRITES = "blockWritesOutsideWorkingDirectories"

_OPTION = "--settings"


def load(projects: Sequence[Path]) -> list[Source]:
    """The one that overrides the others comes first."""
    files = {path: read_json(path) for path in _files(projects)}
    return [*policy.managed_settings(), *_from_command_line(), *files.items()]


def is_on(sources: Sequence[Source], block: str) -> bool:
    """It is, if any of them says so."""
    return any(_permissions(settings).get(block) is True for _, settings in sources)


def added_folders(sources: Sequence[Source], project: Path) -> list[Path]:
    """The working directories that the settings give Claude, besides the project."""
    lists = (_permissions(settings).get("additionalDirectories") for _, settings in sources)
    return [project / os.path.expanduser(str(name)) for names in lists if isinstance(names, list) for name in names]


def _permissions(settings: dict[str, Any]) -> dict[str, Any]:
    return found if isinstance(found := settings.get("permissions"), dict) else {}


def _files(projects: Sequence[Path]) -> Iterator[Path]:
    # Claude Code may have been started in any folder above the one in which it now runs a command.
    folders = [each / ".claude" for project in projects for each in (project, *project.parents)]
    for folder in (*folders, config_dir()):
        yield from (folder / name for name in ("remote-settings.json", "settings.local.json", "settings.json"))
    # All the worktrees of a repository share its local settings.
    for top in filter(None, map(repository.top_of, projects)):
        yield repository.main_checkout(top) / ".claude/settings.local.json"


def _from_command_line() -> list[Source]:
    """A file or JSON, given to the Claude Code that has started us. Its sandbox hides that process."""
    if not (pid := os.environ.get("CLAUDE_PID", "")).isdecimal():
        return []
    import psutil  # Slow to load, and a terminal has no use for it here.

    with suppress(psutil.Error):
        claude = psutil.Process(int(pid))
        words = [part for word in claude.cmdline() for part in (word.split("=", 1) if _is_joined(word) else [word])]
        given = [value for option, value in pairwise(words) if option == _OPTION]
        return [_given(value, Path(claude.cwd())) for value in reversed(given)]
    return []


def _is_joined(word: str) -> bool:
    return word.startswith(f"{_OPTION}=")


def _given(value: str, folder: Path) -> Source:
    if value.lstrip().startswith("{"):
        return folder / _OPTION, read(Path(_OPTION), lambda: json.loads(value))
    return folder / value, read_json(folder / value) if os.path.isfile(folder / value) else {}
