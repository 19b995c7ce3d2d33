"""Claude Code's own `deny` and `ask` rules for files, which it does not apply to MCP tools.

Where their meaning is in doubt, the reading that protects more is taken: letter case is ignored, a negated
pattern is ignored, and a path with one leading slash is tried from every base it could have.
"""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from ..errors import GatewayError
from . import repository
from .config import Source

_RULE = re.compile(r"\s*([^()\s]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_WILDCARD = re.compile(r"[*?\[\\]")


@dataclass(frozen=True)
class _Pattern:
    base: str
    """Case-folded, with a slash at its end."""
    spec: GitIgnoreSpec

    def matches(self, path: Path) -> bool:
        text = _folded(str(path))
        return text.startswith(self.base) and self.spec.match_file(text.removeprefix(self.base))


@dataclass(frozen=True)
class Rule:
    text: str
    source: Path
    patterns: tuple[_Pattern, ...]

    def matches(self, path: Path) -> bool:
        return any(pattern.matches(path) for pattern in self.patterns)


def load(
    tools: Sequence[str], sources: Sequence[Source], projects: Sequence[Path], roots: Sequence[Path]
) -> list[Rule]:
    rules = []
    # Claude Code may have been started below the repository's root, where the settings are.
    tops = [top for project in projects if (top := repository.top_of(project))]
    for source, settings in sources:
        for text in _restrictions(source, settings):
            try:
                if glob := _glob_of(text, tools):
                    rules.append(Rule(text, source, tuple(_patterns(glob, source, [*projects, *tops, *roots]))))
            except (ValueError, re.error) as error:
                message = f"The rule {text!r} in {source} cannot be parsed. Correct it, and try again."
                raise GatewayError(message) from error
    return rules


def _glob_of(rule: str, tools: Sequence[str]) -> str | None:
    """None if the rule is for another tool."""
    found = _RULE.fullmatch(rule)
    if found is None and rule.lstrip().startswith(tuple(tools)):
        raise ValueError(rule)
    return (found[2] or "//**") if found and any(fnmatch.fnmatchcase(tool, found[1]) for tool in tools) else None


def _folded(text: str) -> str:
    """macOS opens a name however its accents are composed. A wildcard would stop at a line break."""
    return unicodedata.normalize("NFC", text.casefold()).replace("\n", "\t")


def _restrictions(source: Path, settings: dict[str, Any]) -> list[str]:
    permissions = settings.get("permissions") or {}
    lists = [permissions.get(kind) or [] for kind in ("deny", "ask")] if isinstance(permissions, dict) else [None]
    rules = [rule for each in lists for rule in (each if isinstance(each, list) else [None])]
    if not all(isinstance(rule, str) for rule in rules):
        raise GatewayError(f"{source} cannot be parsed: permissions.deny and .ask must be lists of rules. Correct it.")
    return [str(rule) for rule in rules]


def _patterns(glob: str, source: Path, projects: Sequence[Path]) -> Iterator[_Pattern]:
    glob = glob.strip().replace("\\(", "(").replace("\\)", ")")
    owner = [source.parent.parent] if source.parent.name == ".claude" else []
    if glob.startswith("!"):
        return
    if glob.startswith("//") or glob == "*":
        bases, glob = [Path("/")], glob.lstrip("/")
    elif glob.startswith("~/") or glob == "~":
        bases, glob = [Path.home()], glob[2:]
    elif glob.startswith("/"):
        bases, glob = [*projects, *owner, source.parent, Path("/")], glob[1:]
    else:
        bases, glob = [*projects, *owner], glob.removeprefix("./")
        # As in .gitignore, a lone name matches at any depth. So does a lone folder's contents.
        if "/" not in glob.removesuffix("/**").rstrip("/"):
            yield from _anchored(bases, glob)
            glob = f"**/{glob}"
    yield from _anchored(bases, glob)
    if "[" in glob:  # Whoever writes app/[id]/** means the folder of that name.
        yield from _anchored(bases, re.sub(r"(?<!\\)\[", r"\\[", glob))


def _anchored(bases: Sequence[Path], glob: str) -> Iterator[_Pattern]:
    """From each base as it is spelt, and from wherever the links in its literal part lead."""
    parts = glob.strip("/").split("/")
    literal = next((index for index, part in enumerate(parts) if _WILDCARD.search(part)), len(parts))
    for base in dict.fromkeys(bases):
        start = base.joinpath(*parts[:literal])
        for place in {os.path.normpath(start), os.path.realpath(start)}:
            folder, name = os.path.split(place)
            rest = "/".join([re.sub(r"([*?\[\\])", r"\\\1", name), *parts[literal:]]).strip("/") or "**"
            yield _Pattern(_folded(folder).rstrip("/") + "/", GitIgnoreSpec.from_lines([f"/{_folded(rest)}"]))
