"""Opens a user's file as text."""

import gzip
import io
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ..errors import FileRefusedError, TooLargeError
from ..sizes import human
from .secrets import is_private_key

_BLOCK = 64 * 1024
_SAMPLE = 200_000
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "koi8-r", "iso8859-2", "euc-jp", "big5"),
    *(f"cp{page}" for page in (850, 866, 874, 932, 949, *range(1250, 1258))),
    "gb18030",
)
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


@contextmanager
def as_text(file: IO[bytes], name: str, limit: int, *, newline: str, errors: str) -> Iterator[io.TextIOWrapper]:
    """Unpacked and decoded. `limit` is in bytes, once unpacked."""
    file.seek(0)
    is_packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    source = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_packed else file
    try:
        encoding = _encoding(source, name, limit, 0 if is_packed else _size(file))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileRefusedError(name, "a damaged archive", f"{error}.") from error
    except OSError as error:
        raise FileRefusedError(name, "unreadable", f"{error.strerror}.") from error
    source.seek(0)
    text = io.TextIOWrapper(source, encoding, errors, newline)
    try:
        if is_private_key(text.read(2000)):
            raise FileRefusedError(name, "a secret file", "It holds a private key.")
        text.seek(0)
        yield text
    finally:
        text.detach()


def _size(file: IO[bytes]) -> int:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def _encoding(source: IO[bytes], name: str, limit: int, known_size: int) -> str:
    head = source.read(_BLOCK)
    # This comes first, so that a video in a folder is skipped as binary, and not counted against the limit.
    by_head = _guess(head, name) if b"\0" in head or head[:2] in (b"\xff\xfe", b"\xfe\xff") else None
    source.seek(0)
    telling, size = b"", 0
    while block := source.read(_BLOCK) + source.readline(_BLOCK):
        size += len(block)
        if max(size, known_size) > limit:
            raise TooLargeError(f"{name} takes the input past its limit of {human(limit)}.")
        # Plain lines say nothing about the encoding, and in a log they would drown out the few that do.
        if len(telling) < _SAMPLE and not block.isascii():
            telling += b"\n".join(line for line in block.split(b"\n") if not line.isascii()) + b"\n"
    return by_head or _guess(telling, name)


def _guess(sample: bytes, name: str) -> str:
    decoded = sample.decode(errors="replace")
    broken = decoded.count("\ufffd")
    # UTF-8 with a stray byte, as logs often are, is still UTF-8.
    if "\0" not in decoded and broken * 2 <= len(decoded) - len(decoded.encode("ascii", "ignore")):
        return "utf-8-sig"
    import chardet

    guesses = chardet.detect_all(sample, ignore_threshold=True, compat_names=False, include_encodings=_ENCODINGS)
    # A few accented letters fit several code pages about as well, and the Western one is by far the most common.
    best = max(guesses, key=lambda guess: guess["confidence"] * (2 if guess["encoding"] == "cp1252" else 1))
    if best["encoding"] is None:
        raise FileRefusedError(name, "binary", "Give a text file, or convert it to one.")
    return best["encoding"]
