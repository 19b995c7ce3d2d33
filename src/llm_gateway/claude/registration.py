"""Registration with Claude Code. Its files are read here, and changed only through its own command."""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from llm_gateway_supervisor.diagnosis import describe_exit

from ..errors import GatewayError
from ..settings import config_file
from ..storage.atomic import replacing
from .config import read_json, registry_file, settings_file
from .program import command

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
_SECONDS = 120


@dataclass(frozen=True)
class Registration:
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_gateway(self) -> bool:
        return self.command[-1:] == ["serve"] and any("llm-gateway" in w or "llm_gateway" in w for w in self.command)

    @property
    def arguments(self) -> list[str]:
        options = [word for pair in self.variables.items() for word in ("-e", "=".join(pair))]
        return ["mcp", "add", "-s", "user", NAME, *options, "--", *self.command]

    @property
    def shell_line(self) -> str:
        """Without the variables, which may be secrets."""
        return shlex.join(["claude", *Registration(self.command).arguments])

    @property
    def json(self) -> str:
        return json.dumps({"mcpServers": {NAME: {"command": self.command[0], "args": self.command[1:]}}})


def ours() -> Registration:
    return Registration([*command(), "serve"])


def successor() -> Registration:
    """Ours, with the variables of the one that it replaces, also where an earlier attempt broke off."""
    earlier = (_servers(read_json(path)).get(NAME) for path in (_copy_file(), registry_file()))
    return Registration(ours().command, {k: v for each in earlier if each for k, v in each.variables.items()})


def under_our_name() -> Registration | None:
    return _servers(read_json(registry_file())).get(NAME)


def any_of_ours() -> Registration | None:
    """Under any name, for the user or for the current folder."""
    registry = read_json(registry_file())
    scopes = (registry, registry.get("projects", {}).get(os.getcwd(), {}), read_json(Path(".mcp.json")))
    return next((each for scope in scopes for each in _servers(scope).values() if each.is_gateway), None)


def has_plugin() -> bool:
    plugins = read_json(settings_file()).get("enabledPlugins", {})
    return any(enabled and name.partition("@")[0] == PLUGIN for name, enabled in plugins.items())


def claude() -> str | None:
    return shutil.which("claude")


def put(wanted: Registration) -> None:
    """Claude Code cannot replace an entry, only remove and add one. In between, a copy of ours holds the old one."""
    old = read_json(registry_file()).get("mcpServers", {}).get(NAME)
    if old is not None:
        with replacing(_copy_file()) as draft:
            draft.touch(0o600)
            draft.write_text(json.dumps({"mcpServers": {NAME: old | {"env": wanted.variables}}}))
    try:
        if old is not None:
            _run(["mcp", "remove", "-s", "user", NAME], wanted)
        _run(wanted.arguments, wanted)
    except BaseException:
        if old is not None and not under_our_name():
            with suppress(GatewayError):  # Then the copy serves the next run.
                _run(["mcp", "add-json", "-s", "user", NAME, json.dumps(old)], wanted)
        raise
    finally:
        drop_spare_copy()


def drop_spare_copy() -> None:
    """Deletes the copy once Claude Code has every variable in it."""
    if (current := under_our_name()) and current.variables == successor().variables:
        _copy_file().unlink(missing_ok=True)


def permission_rules() -> str:
    prefix = f"mcp__plugin_{PLUGIN}_{NAME}" if has_plugin() else f"mcp__{NAME}"
    return json.dumps({"permissions": {"allow": [f"{prefix}__{tool}" for tool in READING_TOOLS]}}, indent=2)


def _copy_file() -> Path:
    return config_file().with_name("replaced-registration.json")


def _servers(scope: dict[str, Any]) -> dict[str, Registration]:
    return {
        name: Registration(
            [entry.get("command") or entry.get("url", ""), *entry.get("args", ())],
            {variable: str(value) for variable, value in entry.get("env", {}).items()},
        )
        for name, entry in scope.get("mcpServers", {}).items()
    }


def _run(arguments: list[str], wanted: Registration) -> None:
    """No error quotes the arguments, which hold the variables' values."""
    try:
        result = subprocess.run(
            ["claude", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        said = f"it did not end in {_SECONDS} s"
    except OSError as error:
        said = error.strerror or "it cannot be run"
    else:
        if not result.returncode:
            return
        said = result.stderr
        for value in sorted(filter(None, wanted.variables.values()), key=len, reverse=True):
            said = said.replace(value, "***")
        said = said.strip()[-300:].rstrip(".") or describe_exit(result.returncode)
    raise GatewayError(
        f"`claude {' '.join(arguments[:2])}` failed: {said}. Mend that, and run `llm-gateway setup` again"
        + (f": the variables of {NAME} are kept." if wanted.variables else ".")
    )
