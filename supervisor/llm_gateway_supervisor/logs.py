"""Log files that cannot fill the disk, and that a full disk cannot turn into a failure."""

import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

MAX_BYTES = 4 * 1024 * 1024
_KEPT_BYTES = 256 * 1024


def open_fresh(path: Path) -> BinaryIO:
    """Start an empty log, keeping the one before it as `NAME.1`."""
    with suppress(OSError):
        path.replace(f"{path}.1")
    try:
        return open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600), "ab")
    except OSError:
        return open(os.devnull, "ab")


def cap(path: Path) -> None:
    """Cut a long log back to its start, which says how the model was loaded. Its writer appends."""
    with suppress(OSError):
        if path.stat().st_size > MAX_BYTES:
            os.truncate(path, _KEPT_BYTES)


def read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
