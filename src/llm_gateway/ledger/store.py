"""The ledger's file. All access runs in order on one thread, so a slow disk never delays an answer."""

import asyncio
import fcntl
import logging
import os
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ..errors import GatewayError
from ..storage.migrations import migrate
from . import inbox, queries, schema
from .records import Entry, Review

T = TypeVar("T")

_BUSY_SECONDS = 1
_ANSWER_FIRST_SECONDS = 0.003  # Writing at once would compete with sending the answer.
_MAX_UNWRITTEN = 10_000
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "ledger.sqlite3"
        self._thread = ThreadPoolExecutor(1, "ledger")
        self._unwritten: deque[Entry | Review] = deque(maxlen=_MAX_UNWRITTEN)

    def record(self, record: Entry | Review) -> None:
        """Never fails or waits. What cannot be written now goes in with the next record."""
        self._unwritten.append(record)
        self._thread.submit(time.sleep, _ANSWER_FIRST_SECONDS)
        self._thread.submit(self._flush)

    async def query(self, read: Callable[[sqlite3.Connection], T]) -> T:
        """Sees everything that was recorded before it."""
        return await asyncio.wrap_future(self._thread.submit(self._query, read))

    def _query(self, read: Callable[[sqlite3.Connection], T]) -> T:
        self._flush()
        try:
            return self._run(read)
        except (sqlite3.Error, OSError) as error:
            raise GatewayError(f"The ledger {self.path} cannot be read: {error}. Try again.") from error

    def _flush(self) -> None:
        records, left = list(self._unwritten), inbox.waiting(self.path.parent)

        def write(database: sqlite3.Connection) -> None:
            database.execute("BEGIN IMMEDIATE")  # What an entry earns depends on those before it.
            for record in [*left.values(), *records]:
                queries.insert(database, record)

        try:
            if records or left:
                self._run(write)
        except (sqlite3.Error, OSError, GatewayError) as error:
            log.warning("The ledger %s was not updated: %s", self.path, error)
        else:
            for _ in records:
                self._unwritten.popleft()
            for path in left:
                with suppress(OSError):
                    path.unlink()

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        try:
            return self._transact(work)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
        with self._repair_lock():
            try:
                return self._transact(work)  # Another window may have replaced it meanwhile.
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
            self._set_aside()
            return self._transact(work)

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        # Opened each time: a held connection would go on writing to a file that was deleted or set aside.
        with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS)) as database:
            migrate(database, schema.MIGRATIONS, "The ledger")
            with database:
                return work(database)

    @contextmanager
    def _repair_lock(self) -> Iterator[None]:
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def _set_aside(self) -> None:
        aside = f"{self.path}.damaged-{time.time_ns()}"
        for suffix in ("", "-journal"):
            with suppress(FileNotFoundError):
                os.rename(f"{self.path}{suffix}", aside + suffix)
        log.warning("The ledger was damaged. It is kept as %s, and a new one was begun.", aside)


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED
