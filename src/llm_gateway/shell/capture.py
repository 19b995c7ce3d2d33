"""Holds a running command's output back.

It comes through a pipe. Given a file, the command itself would meet a full disk, and `> /dev/stderr` would empty it.
"""

import io
import os
import select
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from ..sizes import human

MAX_BYTES = 1_000_000_000
_BLOCK = 1 << 20  # No pipe holds more, so one read empties it.


class Capture:
    """What cannot be held goes to `sink` after all, and `on_release` is told why."""

    def __init__(self, sink: IO[bytes], on_output: Callable[[bytes], None], on_release: Callable[[str], None]) -> None:
        self._sink, self._on_output, self._on_release = sink, on_output, on_release
        self._source, self.inlet = os.pipe()
        self._has_ended = False
        self._sink_error: OSError | None = None
        self.held: IO[bytes] | None = io.BytesIO()
        """None once released."""

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """The command is started and waited for inside."""
        stop, stopper = os.pipe()
        (thread := threading.Thread(target=self._collect, args=[stop])).start()
        try:
            yield
        finally:
            os.close(self.inlet)
            os.close(stopper)
            thread.join()
            os.close(stop)
            if isinstance(self.held, io.FileIO):
                self.held = io.BufferedReader(self.held)

    def release(self) -> None:
        if self._sink_error:
            raise self._sink_error
        if (held := self.held) is not None:
            self.held = None
            with held:
                held.seek(0)
                shutil.copyfileobj(held, self._sink)
                self._sink.flush()

    def hand_over(self) -> None:
        """A process that the command left running would die at its next write if nobody read the pipe."""
        if not self._has_ended:
            os.set_blocking(self._source, True)
            ends = [(os.POSIX_SPAWN_DUP2, self._source, 0), (os.POSIX_SPAWN_DUP2, self._sink.fileno(), 1)]
            os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=ends, setpgroup=0, setsigdef=[signal.SIGPIPE])
            self._end()

    def _collect(self, stop: int) -> None:
        try:
            while stop not in select.select([self._source, stop], [], [])[0]:
                self._take()
            os.set_blocking(self._source, False)
            with suppress(BlockingIOError):
                # The first read has the command's last words, and the second tells whether anyone else may write.
                if not (self._take() and self._take()):
                    self._end()
        except OSError as error:
            self._sink_error = error
            self._end()  # The sink takes no more. The command learns that as it would have without us.

    def _take(self) -> bool:
        block = rest = os.read(self._source, _BLOCK)
        if block and self.held is not None:
            self._on_output(block)
            rest = self._hold(self.held, block)
        if rest:
            self._sink.write(rest)
            self._sink.flush()
        return bool(block)

    def _hold(self, held: IO[bytes], block: bytes) -> bytes:
        """Returns what it could not hold."""
        try:
            if isinstance(held, io.BytesIO) and held.tell() > _BLOCK:
                self.held = held = _on_disk(held.getvalue())
            while block and held.tell() < MAX_BYTES:
                block = block[held.write(block) :]
            reason = f"it is over {human(MAX_BYTES)}"
        except OSError as error:
            reason = f"it cannot be stored ({error.strerror})"
        if block:
            self._on_release(reason)
            self.release()
        return block

    def _end(self) -> None:
        self._has_ended = True
        os.close(self._source)


def _on_disk(start: bytes) -> IO[bytes]:
    file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - Unbuffered, so that we know what a full disk took.
    while start:
        start = start[file.write(start) :]
    return file
