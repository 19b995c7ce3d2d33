"""The files that a call names, with what is piped in as one of them."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import IO

from ..errors import FileRefusedError
from . import discover
from .guard import Guard
from .opening import copy_past, open_file

STDIN_NAME = "stdin"

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
"""Each call gives the file from its start."""


@contextmanager
def located(
    paths: Sequence[str], guard: Guard, stdin: IO[bytes] | None, limit: int
) -> Iterator[tuple[list[tuple[str, Opener]], list[FileRefusedError]]]:
    """The files by name, and what was passed over. Piped input is kept, so that it too can be read again."""
    piped = stdin if "-" in paths else None
    found, skipped = discover.discover([path for path in paths if not (piped and path == "-")], guard)
    with _spooled(piped, limit) if piped else nullcontext() as copy:
        sources: list[tuple[str, Opener]] = [(STDIN_NAME, partial(_rewound, copy))] if copy else []
        yield [*sources, *((each.name, partial(open_file, each.path, each.name)) for each in found)], skipped


def _rewound(file: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    file.seek(0)
    return nullcontext(file)


@contextmanager
def _spooled(pipe: IO[bytes], limit: int) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy:
        copy_past(limit, pipe, copy)
        yield copy
