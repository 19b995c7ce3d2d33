"""The command line. A command imports what it needs when it runs, so that the others start at once."""

import io
import sys


def main() -> None:
    if sys.platform == "win32":
        sys.exit("llm-gateway runs on Linux, macOS and WSL2. On Windows, run `wsl --install` and use it there.")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Results quote files in any script, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.modules["httpx._main"] = None  # type: ignore[assignment]  # Its command line, which would load rich.
    from .commands import gateway

    gateway(prog_name="llm-gateway")
