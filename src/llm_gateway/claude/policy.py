"""The settings that an organisation has given Claude Code: in files, in a macOS profile, or from Windows under WSL."""

import getpass
import json
import os
import plistlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from ..errors import GatewayError
from .config import Source, read, read_json

MANAGED_DIRS = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
MANAGED_PREFERENCES = Path("/Library/Managed Preferences")
WINDOWS = Path("/mnt/c")

_INHERITS = "wslInheritsWindowsSettings"
_REGISTRY_SECONDS = 15


def managed_settings() -> Iterator[Source]:
    """All of them. Claude Code may take only the first, but which one depends on its version and on a server."""
    for folder in MANAGED_DIRS:
        yield from _files(folder)
    if os.path.isdir(MANAGED_PREFERENCES):
        yield from map(_profile, (MANAGED_PREFERENCES / getpass.getuser(), MANAGED_PREFERENCES))
    yield from _inherited_from_windows()


def _files(folder: Path) -> list[Source]:
    paths = [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]
    return [(path, read_json(path)) for path in paths]


def _profile(folder: Path) -> Source:
    path = folder / "com.anthropic.claudecode.plist"
    return path, read(path, lambda: plistlib.loads(path.read_bytes()))


def _inherited_from_windows() -> Iterator[Source]:
    folder = WINDOWS / "Program Files/ClaudeCode"
    machine = [_registry("HKLM"), *(_files(folder) if os.path.isdir(folder) else ())]
    if any(settings.get(_INHERITS) for _, settings in machine):
        yield from machine
        if (user := _registry("HKCU"))[1].get(_INHERITS):
            yield user


def _registry(hive: str) -> Source:
    key = Path(rf"{hive}\SOFTWARE\Policies\ClaudeCode")
    command = [str(WINDOWS / "Windows/System32/reg.exe"), "query", str(key), "/v", "Settings"]
    try:
        output = subprocess.run(command, input=b"", capture_output=True, timeout=_REGISTRY_SECONDS).stdout
    except OSError:  # This is not WSL, or it may not run Windows' programs. Then Claude Code has no answer either.
        return key, {}
    except subprocess.TimeoutExpired:
        message = f"Windows did not say within {_REGISTRY_SECONDS} s whether {key} has rules for Claude Code."
        raise GatewayError(f"{message} Try again, or restart WSL.") from None
    # It prints in a code page that we can't know. A wildcard for each such letter can only make a rule wider.
    value = re.search(rb"REG_(?:EXPAND_)?SZ\s+(\S.*)", re.sub(rb"[\x80-\xff]+", b"*", output), re.DOTALL)
    return key, read(key, lambda: json.loads(value[1]) if value else {})
