"""Asks NVIDIA's driver about its cards."""

import shutil
import subprocess

WSL_DRIVER = "/usr/lib/wsl/lib"
"""Where WSL2 mounts the Windows driver's programs and libraries. It is often on no search path."""


def smi(*arguments: str) -> str:
    """Empty where there is no driver, or it fails."""
    if not (program := shutil.which("nvidia-smi") or shutil.which("nvidia-smi", path=WSL_DRIVER)):
        return ""
    try:
        return subprocess.run(
            [program, *arguments], capture_output=True, text=True, errors="replace", timeout=20, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def cards(field: str) -> list[tuple[str, float | None]]:
    """Each card's name, and this figure if it has one. Memory is in MiB.

    One field at a time, since a driver refuses the whole query for one that it does not know.
    """
    listing = smi(f"--query-gpu=name,{field}", "--format=csv,noheader,nounits")
    rows = (line.rpartition(",") for line in listing.splitlines() if "," in line)
    return [(name.strip(), _number(value)) for name, _, value in rows]


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:  # "[N/A]"
        return None
