"""Registration with Claude Code. Its files are read here, and changed only through its own command."""

import json
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..claude_files import config_dir, read_json, registry_file
from ..errors import GatewayError
from ..program import command

NAME = "local-llm"
PLUGIN = "llm-gateway"
READING_TOOLS = (
    "ask_local_llm",
    "read_with_local_llm",
    "local_llm_health",
    "local_llm_stats",
    "report_review",
    "switch_local_llm_model",
)


@dataclass(frozen=True)
class Registration:
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def is_gateway(self) -> bool:
        return self.command[-1:] == ["serve"] and any("llm-gateway" in w or "llm_gateway" in w for w in self.command)

    @property
    def arguments(self) -> list[str]:
        options = [word for pair in self.variables.items() for word in ("-e", "=".join(pair))]
        return ["mcp", "add", "-s", "user", NAME, *options, "--", *self.command]

    @property
    def shell_line(self) -> str:
        return shlex.join(["claude", *self.arguments])

    @property
    def json(self) -> str:
        return json.dumps({"mcpServers": {NAME: {"command": self.command[0], "args": self.command[1:]}}})


def ours(earlier: Registration | None = None) -> Registration:
    """Takes over the settings of an earlier registration, since the older tool used the same variables."""
    kept = {k: v for k, v in earlier.variables.items() if k.startswith("LOCAL_LLM_")} if earlier else {}
    return Registration([*command(), "serve"], kept)


def under_our_name() -> Registration | None:
    return _servers(read_json(registry_file())).get(NAME)


def any_of_ours() -> Registration | None:
    """Under any name, for the user or for the current folder."""
    registry = read_json(registry_file())
    scopes = (registry, registry.get("projects", {}).get(os.getcwd(), {}), read_json(Path(".mcp.json")))
    return next((each for scope in scopes for each in _servers(scope).values() if each.is_gateway), None)


def has_plugin() -> bool:
    plugins = read_json(config_dir() / "settings.json").get("enabledPlugins", {})
    return any(enabled and name.partition("@")[0] == PLUGIN for name, enabled in plugins.items())


def claude() -> str | None:
    return shutil.which("claude")


def add(registration: Registration) -> None:
    _run(registration.arguments)


def remove() -> None:
    _run(["mcp", "remove", "-s", "user", NAME])


def permission_rules() -> str:
    prefix = f"mcp__plugin_{PLUGIN}_{NAME}" if has_plugin() else f"mcp__{NAME}"
    return json.dumps({"permissions": {"allow": [f"{prefix}__{tool}" for tool in READING_TOOLS]}}, indent=2)


def _servers(scope: dict[str, Any]) -> dict[str, Registration]:
    return {
        name: Registration([entry.get("command") or entry.get("url", ""), *entry.get("args", ())], entry.get("env", {}))
        for name, entry in scope.get("mcpServers", {}).items()
    }


def _run(arguments: list[str]) -> None:
    try:
        subprocess.run(
            ["claude", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        said = (getattr(error, "stderr", None) or str(error)).strip()[-300:]
        raise GatewayError(f"`claude {' '.join(arguments[:2])}` failed: {said} Run: {ours().shell_line}") from error
