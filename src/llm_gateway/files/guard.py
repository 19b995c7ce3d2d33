"""Decides which paths a call may touch. An MCP tool bypasses Claude Code's file permissions, so we keep them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import FileRefusedError, UsageError
from ..settings import Settings
from .secrets import is_secret_path

if TYPE_CHECKING:
    from .rules import Rule


@dataclass(frozen=True)
class Guard:
    base: Path
    """Where relative paths start."""
    roots: tuple[Path, ...] | None = None
    """None allows any place."""
    projects: tuple[Path, ...] = ()
    """The folders whose Claude Code settings apply. None apply where both this and `roots` are unset."""

    @classmethod
    def for_mcp(cls, settings: Settings, client_roots: Sequence[Path]) -> "Guard":
        project = os.environ.get("CLAUDE_PROJECT_DIR")
        projects = tuple(dict.fromkeys([*([Path(project).absolute()] if project else []), *client_roots]))
        roots = (*projects, *settings.roots)
        return cls(roots[0] if roots else Path.cwd(), roots, projects)

    @classmethod
    def for_terminal(cls) -> "Guard":
        # Claude Code sets this for the commands that it runs, which must be no way around its rules either.
        return cls(Path.cwd(), projects=(Path.cwd(),) if os.environ.get("CLAUDECODE") else ())

    def locate(self, name: str) -> Path:
        if not name.strip() or "\0" in name:
            raise UsageError(f"{name!r} is not a path.")
        path = self.base / os.path.expanduser(name)
        # `link/..` is the parent of where the link leads, which only the file system knows.
        return Path(os.path.realpath(path.parent), path.name) if ".." in path.parent.parts else path

    def show(self, path: Path) -> str:
        """As short as it can be, since every line of evidence repeats it."""
        return str(path.relative_to(self.base) if path.is_relative_to(self.base) else path)

    def readable(self, path: Path) -> Path:
        """Where the path really leads, if that may be read."""
        return self._check(path, self._read_rules)

    def writable(self, path: Path) -> Path:
        return self._check(path, self._read_rules + self._edit_rules)

    def within_roots(self, path: Path) -> Path:
        real = Path(os.path.realpath(path))
        if self.roots is not None and not any(real.is_relative_to(root) for root in self._real_roots):
            allowed = ", ".join(map(str, self.roots)) or "none: the client gave no roots"
            advice = f"They are {allowed}. The user can add one with LOCAL_LLM_ROOTS."
            raise FileRefusedError(self.show(path), "outside the allowed folders", advice)
        return real

    def _check(self, path: Path, rules: list["Rule"]) -> Path:
        real = self.within_roots(path)
        for each in {path, real}:
            if is_secret_path(each):
                raise FileRefusedError(self.show(path), "a secret file", "Copy what is not secret to another file.")
            if rule := next((rule for rule in rules if rule.matches(each)), None):
                advice = f"The rule is {rule.text}, in {rule.source}."
                raise FileRefusedError(self.show(path), "denied by Claude Code's settings", advice)
        return real

    @cached_property
    def _real_roots(self) -> list[Path]:
        return [Path(os.path.realpath(root)) for root in self.roots or ()]

    @cached_property
    def _read_rules(self) -> list["Rule"]:
        return self._rules("Read")

    @cached_property
    def _edit_rules(self) -> list["Rule"]:
        return self._rules("Edit", "Write")

    def _rules(self, *tools: str) -> list["Rule"]:
        if self.roots is None and not self.projects:
            return []
        from . import rules

        return rules.load(tools, self.projects, self.roots or ())
