"""Opens a file that the guard has passed."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..errors import FileRefusedError

_KINDS = {stat.S_IFDIR: "a folder", stat.S_IFIFO: "a pipe", stat.S_IFSOCK: "a socket"}


@contextmanager
def open_file(path: Path, name: str) -> Iterator[IO[bytes]]:
    """Only a regular file, at a path whose links are already resolved. It never waits."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = _KINDS.get(stat.S_IFMT(mode), "a device")
            raise FileRefusedError(name, kind, "Give a regular file.")
        # The flags matter only if the file has been swapped since it was checked.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    except (FileNotFoundError, NotADirectoryError):
        raise FileRefusedError(name, "missing", "Check the path.") from None
    except OSError as error:
        raise FileRefusedError(name, "unreadable", f"{error.strerror}.") from error
    with open(descriptor, "rb") as file:
        yield file


def copy_past(limit: int, source: IO[bytes], copy: IO[bytes]) -> None:
    """All of the source, or enough to tell that it is over the limit."""
    while copy.tell() <= limit and (block := source.read(1 << 20)):
        copy.write(block)
