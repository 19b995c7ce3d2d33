"""Decides which paths a call may touch. An MCP tool bypasses Claude Code's file permissions, so we keep them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..claude import rules as claude_rules
from ..claude import sources
from ..claude.config import Source
from ..claude.rules import Rule
from ..errors import FileRefusedError, GatewayError, UsageError
from ..settings import Settings
from ..storage import outputs
from .protected import is_protected
from .secrets import is_secret_path

_LONGEST_PATH = 4096
_ANY_NAME = "\ue000" * 8  # Only a rule for every name matches this one.
_NOT_IN_A_PATH = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")  # The other surrogates stand for raw bytes.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


@dataclass(frozen=True)
class Guard:
    base: Path
    """Where relative paths start."""
    roots: tuple[Path, ...] | None = None
    """None allows any place."""
    projects: tuple[Path, ...] = ()
    """The folders whose Claude Code settings apply. None apply where both this and `roots` are unset."""
    outputs_dir: Path | None = None
    """An output saved here may be read by its name. The folder holds other projects' too, so it is never listed."""

    @classmethod
    def for_mcp(cls, settings: Settings, client_roots: Sequence[Path]) -> "Guard":
        projects = tuple(dict.fromkeys([*_named_project(), *client_roots]))
        roots = (*projects, *settings.roots)
        return cls(roots[0] if roots else Path.cwd(), roots, projects, settings.outputs_dir)

    @classmethod
    def for_terminal(cls) -> "Guard":
        # Claude Code sets this for the commands that it runs, which must be no way around its rules either.
        here = Path.cwd()
        if not os.environ.get("CLAUDECODE"):
            return cls(here)
        # It may have changed folder since it started, and its rules are relative to where that was.
        repositories = [each for each in here.parents if os.path.exists(each / ".git")]
        return cls(here, projects=(here, *repositories, *_named_project()))

    def locate(self, name: str) -> Path:
        if len(name) > _LONGEST_PATH:
            raise UsageError(f"{name[:60]!r}… is not a path: it has {len(name):,} characters.")
        if not name.strip() or _NOT_IN_A_PATH.search(name):
            raise UsageError(f"{name!r} is not a path.")
        path = self.base / os.path.expanduser(name)
        if ".." not in path.parts:
            return path
        # `link/..` is the parent of where the link leads, which only the file system knows.
        end = len(path.parts) - path.parts[::-1].index("..")
        return Path(os.path.realpath(Path(*path.parts[:end])), *path.parts[end:])

    def show(self, path: Path) -> str:
        """Printable, and as short as it can be, since every line of evidence repeats it."""
        name = str(path.relative_to(self.base) if path.is_relative_to(self.base) else path)
        return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], name)

    def readable(self, path: Path) -> Path:
        """Where the path really leads, if that may be read."""
        real, name = Path(os.path.realpath(path)), self.show(path)
        self._check_block(real, sources.BLOCKS_READS, name)
        if self.outputs_dir and outputs.is_saved(real, self.outputs_dir):
            return self._check_rules(path, real, self._read_rules, name)
        return self._check(path, self._read_rules, name)

    def output(self, name: str) -> Path:
        """Where the name really leads, if a file may be written there."""
        path = self.locate(name)
        real = self._check(path, self._read_rules + self._edit_rules)
        for block in (sources.BLOCKS_READS, sources.BLOCKS_WRITES):
            self._check_block(real, block, self.show(path))
        if is_protected(path) or is_protected(real):
            advice = "A file there can be run or obeyed unasked. Choose another place, and move it once it is checked."
            raise FileRefusedError(self.show(path), "a protected place", advice)
        folder = next(each for each in real.parents if each.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):  # Better known now than after all the work.
            raise GatewayError(f"{name} cannot be written, since {folder} is not a writable folder.")
        return real

    def check_listable(self, folder: Path, name: str) -> None:
        """Where no file could be read, whatever it is called, even the names are not ours to show."""
        self._check(folder / _ANY_NAME, self._read_rules, name)
        self._check_block(Path(os.path.realpath(folder)), sources.BLOCKS_READS, name)

    def _check_block(self, real: Path, block: str, name: str) -> None:
        if sources.is_on(self._sources, block) and not any(map(real.is_relative_to, self._working_folders)):
            advice = f"Its setting permissions.{block} is on. The user can add the folder with /add-dir."
            raise FileRefusedError(name, "outside Claude Code's working directories", advice)

    def _check(self, path: Path, rules: list[Rule], name: str | None = None) -> Path:
        real, name = Path(os.path.realpath(path)), name or self.show(path)
        if self.roots is not None and not any(real.is_relative_to(root) for root in self._real_roots):
            allowed = ", ".join(map(str, self.roots)) or "none: the client gave no roots"
            advice = f"They are {allowed}. The user can add one with LOCAL_LLM_ROOTS."
            raise FileRefusedError(name, "outside the allowed folders", advice)
        return self._check_rules(path, real, rules, name)

    def _check_rules(self, path: Path, real: Path, rules: list[Rule], name: str) -> Path:
        for each in {path, real}:
            if is_secret_path(each):
                raise FileRefusedError(name, "a secret file", "Copy what is not secret to another file.")
            if rule := next((rule for rule in rules if rule.matches(each)), None):
                advice = f"The rule is {rule.text}, in {rule.source}."
                raise FileRefusedError(name, "denied by Claude Code's settings", advice)
        return real

    @cached_property
    def _real_roots(self) -> list[Path]:
        return [Path(os.path.realpath(root)) for root in self.roots or ()]

    @cached_property
    def _read_rules(self) -> list[Rule]:
        return self._rules("Read")

    @cached_property
    def _edit_rules(self) -> list[Rule]:
        return self._rules("Edit", "Write")

    @cached_property
    def _working_folders(self) -> list[Path]:
        added = sources.added_folders(self._sources, self.base)
        return [Path(os.path.realpath(folder)) for folder in (*self.projects, *added)]

    @cached_property
    def _sources(self) -> list[Source]:
        return sources.load(self.projects) if self.roots is not None or self.projects else []

    def _rules(self, *tools: str) -> list[Rule]:
        return claude_rules.load(tools, self._sources, self.projects, self.roots or ())


def _named_project() -> list[Path]:
    return [Path(project).absolute()] if (project := os.environ.get("CLAUDE_PROJECT_DIR")) else []
