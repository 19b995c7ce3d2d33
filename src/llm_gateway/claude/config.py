"""Where Claude Code keeps its settings."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from ..errors import GatewayError

Source = tuple[Path, dict[str, Any]]
"""Where some settings are, and what they say."""


def config_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def settings_file() -> Path:
    return config_dir() / "settings.json"


def registry_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")


def read_json(path: Path) -> dict[str, Any]:
    """Empty where the file is missing or blank."""
    return read(path, lambda: json.loads(path.read_bytes().strip() or "{}"))


def read(source: Path, load: Callable[[], object]) -> dict[str, Any]:
    """Empty where the source is missing."""
    try:
        content = load()
        if not isinstance(content, dict):
            raise ValueError("it is not a JSON object")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, ExpatError) as error:
        raise GatewayError(f"Claude Code's {source} cannot be parsed: {error}. Correct it, and try again.") from error
    return content
