"""A file's bytes as text."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

from ..errors import FileRefusedError, TooLargeError
from ..files.secrets import KEY_SAMPLE, is_private_key
from ..sizes import human
from . import encoding

MAX_LEADING_NULS = 2_000_000_000

_BLOCK = 64 * 1024
_EMPTY_BLOCK = bytes(_BLOCK)


@contextmanager
def as_text(file: IO[bytes], name: str, limit: int, *, newline: str, errors: str) -> Iterator[io.TextIOWrapper]:
    """Unpacked and decoded, without the NULs that it begins with. `limit` is in bytes, once unpacked."""
    size = file.seek(0, os.SEEK_END)
    is_packed = is_gzip(file)
    source = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_packed else file
    with refusing_damage(name):
        hole = _leading_nuls(source, name)
        aligned = hole - hole % 4  # The last of them may be part of a wide character.
        # This comes first, so that a video in a folder is skipped as binary, and not counted against the limit.
        wide = encoding.wide(_rest(source, aligned).read(_BLOCK), name)
        start = aligned if wide else hole
        sample = _telling_lines(_rest(source, start), name, limit, 0 if is_packed else size - start)
    with io.TextIOWrapper(_rest(source, start), wide or encoding.narrow(sample, name), errors, newline) as text:
        if is_private_key(text.read(KEY_SAMPLE)):
            raise FileRefusedError(name, "a secret file", "It holds a private key.")
        text.seek(0)
        yield text


def is_gzip(file: IO[bytes]) -> bool:
    """Leaves the file at its start."""
    file.seek(0)
    magic = file.read(2)
    file.seek(0)
    return magic == b"\x1f\x8b"


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """A file that cannot be read or unpacked is refused by itself, so that the others of a folder are still read."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileRefusedError(name, "a damaged archive", f"{error}.") from error
    except OSError as error:
        raise FileRefusedError(name, "unreadable", f"{error.strerror}.") from error


def past_limit(name: str, limit: int) -> TooLargeError:
    return TooLargeError(f"{name} takes the input past its limit of {human(limit)}.")


class _Rest(io.RawIOBase):
    """A file as if it began further on. Closing it leaves the file open."""

    def __init__(self, file: IO[bytes], start: int) -> None:
        self._file, self._start = file, start
        file.seek(start)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset + self._start * (whence == os.SEEK_SET), whence) - self._start


def _rest(file: IO[bytes], start: int) -> io.BufferedReader:
    return io.BufferedReader(_Rest(file, start), _BLOCK)


def _leading_nuls(source: IO[bytes], name: str) -> int:
    """A program that writes on after its log was truncated leaves as many as the log had bytes."""
    hole = 0
    while (block := source.read(_BLOCK)) == _EMPTY_BLOCK:
        if (hole := hole + _BLOCK) > MAX_LEADING_NULS:
            advice = f"It begins with over {human(MAX_LEADING_NULS)} of NULs. Remove them with `tr -d '\\0'`."
            raise FileRefusedError(name, "binary", advice)
    if (hole or block) and not block.strip(b"\0"):
        raise FileRefusedError(name, "binary", "It holds nothing but NULs.")
    return hole + len(block) - len(block.lstrip(b"\0"))


def _telling_lines(source: IO[bytes], name: str, limit: int, known_size: int) -> bytes:
    """Plain lines say nothing about the encoding, and in a log they would drown out the few that do."""
    telling, size = b"", 0
    while block := source.read(_BLOCK) + source.readline(_BLOCK):
        size += len(block)
        if max(size, known_size) > limit:
            raise past_limit(name, limit)
        if len(telling) < encoding.SAMPLE and not block.isascii():
            telling += b"\n".join(line for line in block.splitlines() if not line.isascii()) + b"\n"
    return telling
