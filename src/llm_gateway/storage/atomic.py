"""Files that appear whole or not at all."""

import errno
import glob
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LONGEST_KEPT = 200
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)  # FAT, and some shared folders.


def is_draft(path: Path) -> bool:
    return bool(re.fullmatch(r"\..+\.(?:llm-gateway|\d+)\.tmp", path.name))


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """As `replacing`, but raises `FileExistsError` rather than replace anything."""
    _clear_abandoned(path)
    with _drafted(path, str(os.getpid())) as draft:
        yield draft
        _flush(draft)
        try:
            path.hardlink_to(draft)  # Unlike a rename, this fails if the name is taken.
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
            path.touch(exist_ok=False)
            draft.replace(path)


@contextmanager
def replacing(path: Path, *, is_locked: bool = False) -> Iterator[Path]:
    """Yields a path to write to, which becomes `path` if the block ends well.

    A caller that holds a lock on the file says so. Its draft then has a fixed name, so that one left by a killed run
    is cleared away by the next.
    """
    path = path.resolve()  # A linked file stays linked.
    with _drafted(path, "llm-gateway" if is_locked else str(os.getpid())) as draft:
        yield draft
        _flush(draft)
        draft.replace(path)


@contextmanager
def _drafted(path: Path, mark: str) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{_stem(path)}{mark}.tmp")
    draft.unlink(missing_ok=True)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _stem(path: Path) -> str:
    """What a draft's name begins with. A name that is near the longest allowed leaves no room to add to it."""
    name = os.fsencode(path.name)
    return f".{path.name if len(name) <= _LONGEST_KEPT else zlib.crc32(name)}."


def _clear_abandoned(path: Path) -> None:
    """The drafts of this file that a killed process has left."""
    for draft in path.parent.glob(f"{glob.escape(_stem(path))}*.tmp"):
        if (writer := draft.name.removeprefix(_stem(path)).removesuffix(".tmp")).isdecimal():
            with suppress(OSError, OverflowError):
                try:
                    os.kill(int(writer), 0)  # Sends nothing, and only asks whether the process is there.
                except ProcessLookupError:
                    draft.unlink()


def _flush(draft: Path) -> None:
    with draft.open("rb") as written:
        os.fsync(written.fileno())
