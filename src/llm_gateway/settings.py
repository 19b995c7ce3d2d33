"""Settings: a `LOCAL_LLM_*` variable, else `config.toml`, else the default.

Folders derive from HOME alone. An MCP client may pass on none of the terminal's XDG variables, and the two
must still find the same daemon, models and choices.
"""

import math
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from llm_gateway_supervisor.config import DEFAULT_PORT, DaemonConfig

from .errors import GatewayError
from .storage.atomic import replacing


def _default_project_dir() -> Path:
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "supervisor" / "llm_gateway_supervisor").is_dir():
        return checkout
    return Path.home() / ".local/share/llm-gateway"


@dataclass(frozen=True)
class Settings:
    project_dir: Path = field(default_factory=_default_project_dir)
    model: str = "e2b"
    ctx_size: int = 8192
    ngl: int | None = None
    server_bin: Path | None = None
    port: int | None = None
    state_dir: Path = field(default_factory=lambda: Path.home() / ".local/state/llm-gateway")
    idle_seconds: float = 600
    roots: tuple[Path, ...] = ()
    policy: str = "full"
    api_key: str | None = field(default=None, repr=False)

    @property
    def models_dir(self) -> Path:
        return self.project_dir / "models"

    @property
    def vendor_dir(self) -> Path:
        return self.project_dir / "vendor"

    @property
    def outputs_dir(self) -> Path:
        return self.state_dir / "outputs"

    @property
    def daemon(self) -> DaemonConfig:
        port = self.port or DEFAULT_PORT
        return DaemonConfig(self.state_dir, port, self.port is not None, self.idle_seconds, self.api_key)


def _number(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ValueError
        return value

    return parse


def _path(text: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(text)))


def _paths(text: str) -> tuple[Path, ...]:
    folders = [os.path.expanduser(part.strip()) for part in text.split(os.pathsep) if part.strip()]
    if not all(map(os.path.isabs, folders)):  # A relative one would mean something else in every window.
        raise ValueError
    return tuple(map(Path, folders))


def _policy(text: str) -> str:
    if text.lower() not in ("full", "files"):
        raise ValueError
    return text.lower()


def _key(text: str) -> str:
    if not (text.isascii() and text.isprintable()) or set(text) & set(' ,"'):  # llama-server reads it as CSV.
        raise ValueError
    return text


_PARSERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "project_dir": (_path, "a folder"),
    "model": (str, "a model's name"),
    "ctx_size": (_number(int, 512, 1 << 20), "a whole number from 512 to 1048576"),
    "ngl": (_number(int, 0, 9999), "a whole number from 0 to 9999"),
    "server_bin": (_path, "a file"),
    "port": (_number(int, 1, 65535), "a whole number from 1 to 65535"),
    "state_dir": (_path, "a folder"),
    "idle_seconds": (_number(float, 0, math.inf), "a number of seconds, or 0 for never"),
    "roots": (_paths, f"absolute folders, separated by {os.pathsep}"),
    "policy": (_policy, "full or files"),
    "api_key": (_key, "printable ASCII without spaces, commas or quotes"),
}
_RETIRED = frozenset({"condense_commands"})
"""A file that has these still opens."""


def config_file() -> Path:
    return Path.home() / ".config/llm-gateway/config.toml"


def variable(name: str) -> str:
    return f"LOCAL_LLM_{name.upper()}"


def load() -> Settings:
    stored = {name: value for name, value in saved().items() if name not in _RETIRED}
    values = {name: _parse(name, value, f"`{name}` in {config_file()}") for name, value in stored.items()}
    for name in _PARSERS:
        if text := os.environ.get(variable(name), "").strip():
            values[name] = _parse(name, text, variable(name))
    return Settings(**values)


def save(**choices: object) -> None:
    with replacing(config_file()) as draft:
        draft.touch(0o600)  # It may hold the API key.
        draft.write_text(tomli_w.dumps(saved() | choices), encoding="utf-8")


def saved() -> dict[str, Any]:
    return read_toml(config_file())


def read_toml(path: Path) -> dict[str, Any]:
    """Empty where there is no such file."""
    if not path.exists():
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise GatewayError(f"{path} cannot be read: {error}. Correct it, as TOML in UTF-8.") from error


def _parse(name: str, value: Any, source: str) -> Any:
    if name not in _PARSERS:
        raise GatewayError(f"{source} is not a setting. The settings are: {', '.join(_PARSERS)}.")
    parse, expected = _PARSERS[name]
    is_list = name == "roots" and isinstance(value, list)
    try:
        return parse(os.pathsep.join(map(str, value)) if is_list else str(value))
    except ValueError:
        shown = "" if name == "api_key" else f", not {value!r}"
        raise GatewayError(f"{source} must be {expected}{shown}. Correct it, or remove it.") from None
