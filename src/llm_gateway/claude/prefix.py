"""The script that Claude Code runs as its shell prefix: where it lives, and what it says.

Claude Code takes only a plain absolute path, and every command fails while that file is missing. So the script lies
beside the settings that name it, not in a folder of ours, and it needs nothing of ours to run a command.
"""

import os
import re
import shlex
import site
import sys
from importlib.resources import files
from pathlib import Path

import llm_gateway_supervisor

from .config import config_dir

VARIABLE = "CLAUDE_CODE_SHELL_PREFIX"

_NAME = "llm-gateway-prefix.sh"
# Claude Code takes what precedes the last of these in a prefix as the program, and the rest as its options.
OPTIONS_MARK = " -"


def path() -> Path:
    return config_dir().absolute() / _NAME


def is_ours(prefix: object) -> bool:
    """Also where the settings have come from another machine."""
    return isinstance(prefix, str) and Path(prefix).name == _NAME


def script(own_prefix: str, entry: str = "", short_bytes: int = 0) -> str:
    """The `main` of module `entry` gets output of over `short_bytes`. Without one, commands are only passed on."""
    values = {
        # Debian's sh drops variables with names such as `api-key`. With -p, bash reads no file and imports no function.
        "INTERPRETER": "/bin/bash -p" if os.access("/bin/bash", os.X_OK) else "/bin/sh",
        "PYTHON": shlex.quote(sys.executable if entry else ""),
        "START": shlex.quote(_start(entry) if entry else ""),
        "OWN_PREFIX": shlex.quote(_as_command(own_prefix)),
        "SHORT_BYTES": str(short_bytes),
    }
    template = files(__package__).joinpath("prefix.sh").read_text(encoding="utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], template)


def _start(entry: str) -> str:
    """An isolated Python finds by itself only what is in site-packages: not a checkout, nor `pip install --user`."""
    folders = {str(Path(__file__).parents[2]), str(Path(llm_gateway_supervisor.__file__).parents[1])}
    return (
        f"import sys; sys.path[:0] = {sorted(folders - set(site.getsitepackages()))!a}; import {entry} as m; m.main()"
    )


def _as_command(prefix: str) -> str:
    program, mark, options = prefix.rpartition(OPTIONS_MARK)
    return f"{shlex.quote(program)}{mark}{options}" if program else prefix and shlex.quote(prefix)
