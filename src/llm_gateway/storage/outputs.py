"""The whole outputs that digests point to: private, and capped in size and age."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

MAX_BYTES = 128_000_000
"""Of one output. A larger one loses its middle."""
MAX_TOTAL_BYTES = 500_000_000
MAX_FILES = 1_000
MAX_AGE_SECONDS = 7 * 24 * 3600

_NAME = re.compile(r"[0-9a-f]{10}\.log")
_BLOCK = 1 << 20


def new_path(folder: Path) -> Path:
    return folder / f"{os.urandom(5).hex()}.log"


def is_saved(path: Path, folder: Path) -> bool:
    """`path` has its links resolved. A link in place of the folder leads to nothing of ours."""
    return bool(_NAME.fullmatch(path.name)) and path.parent == Path(os.path.realpath(folder.parent), folder.name)


def is_named_in(text: str) -> bool:
    return bool(re.search(f"outputs/{_NAME.pattern}", text))


def save(output: IO[bytes], size: int, path: Path) -> None:
    """Writes the first `size` bytes to a new file, or raises OSError and leaves none."""
    with _private(path.parent) as folder:
        _make_room(folder, min(size, MAX_BYTES))
        descriptor = os.open(path.name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
        try:
            with open(descriptor, "wb") as file:
                file.writelines(_kept(output, size))
        except BaseException:
            os.unlink(path.name, dir_fd=folder)
            raise


@contextmanager
def _private(folder: Path) -> Iterator[int]:
    """All work goes through the descriptor, so the folder cannot be swapped for a link meanwhile."""
    folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        os.fchmod(descriptor, 0o700)  # This also refuses another user's folder.
        yield descriptor
    finally:
        os.close(descriptor)


def _make_room(folder: int, needed: int) -> None:
    """The oldest go first. Parallel commands may be deleting the same files."""
    files = []
    for name in filter(_NAME.fullmatch, os.listdir(folder)):
        with suppress(FileNotFoundError):
            found = os.lstat(name, dir_fd=folder)
            files.append((found.st_mtime, found.st_size, name))
    total, oldest = needed, time.time() - MAX_AGE_SECONDS
    for count, (written, size, name) in enumerate(sorted(files, reverse=True), start=2):
        total += size
        if total > MAX_TOTAL_BYTES or count > MAX_FILES or written < oldest:
            with suppress(OSError):
                os.unlink(name, dir_fd=folder)


def _kept(output: IO[bytes], size: int) -> Iterator[bytes]:
    output.seek(0)
    if size <= MAX_BYTES:
        yield from _blocks(output, size)
        return
    half, line = MAX_BYTES // 2, 1
    for block in _blocks(output, half):
        line += block.count(b"\n")
        yield block
    line += sum(block.count(b"\n") for block in _blocks(output, size - 2 * half))
    yield f"\n[llm-gateway: {size - 2 * half:,} bytes were not kept. What follows is from line {line}.]\n".encode()
    yield from _blocks(output, half)


def _blocks(output: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (block := output.read(min(size, _BLOCK))):
        size -= len(block)
        yield block
