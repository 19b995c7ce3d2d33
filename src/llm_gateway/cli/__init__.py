"""The command line. Each command is a module that parses, calls a task and prints."""

import io
import sys

from .commands import gateway


def main() -> None:
    if sys.platform == "win32":
        sys.exit("llm-gateway runs on Linux, macOS and WSL2. On Windows, run `wsl --install` and use it there.")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Results quote files in any script, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    gateway(prog_name="llm-gateway")
