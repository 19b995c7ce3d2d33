"""Finished rows or parts, which outlive a kill: an SQLite file that one run at a time may hold."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from ..errors import GatewayError
from ..storage.migrations import migrate

MIGRATIONS = (
    (
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        # By a digest of the row's text, so that identical rows are done once.
        "CREATE TABLE rows (kind TEXT, key BLOB, value TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID",
    ),
    # The order and the summary have more fields, which a window that still runs the older code cannot read.
    (),
    # False was the default, and now asks for the shortcut.
    (
        "UPDATE facts SET value = json_remove(value, '$.every_row') "
        "WHERE name = 'order' AND json_type(value, '$.every_row') = 'false'",
    ),
)

KEPT_DAYS = 30

Kind = Literal["outcome", "answer", "audit", "survey"]
"""An outcome is a row's result, and an answer is one that the shortcut has asked the chat model for. An audit holds
the shortcut's counts. A survey is only read: the first format kept some finished rows as their scores."""


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class Kept:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, kind: Kind, key: bytes) -> Any:
        found = self._database.execute("SELECT value FROM rows WHERE kind = ? AND key = ?", [kind, key]).fetchone()
        return found and json.loads(found[0])

    def put(self, kind: Kind, key: bytes, value: object) -> None:
        self.put_all([(kind, key, value)])

    def put_all(self, entries: Iterable[tuple[Kind, bytes, object]]) -> None:
        with self._database:
            rows = ((kind, key, json.dumps(value)) for kind, key, value in entries)
            self._database.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?, ?)", rows)


@contextmanager
def opened(path: Path, name: str) -> Iterator[sqlite3.Connection]:
    """`path` is in a folder of the state folder, and `name` is the output's."""
    path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.parent.mkdir(0o700, exist_ok=True)
    try:
        # The timeout covers a run that has just been cancelled, and is still letting go.
        with locked(path, timeout=1) as database:
            migrate(database, MIGRATIONS, f"The progress of {name}")
            yield database
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise GatewayError(f"Another run is writing {name}. Wait for it, or choose another output.") from error
        raise GatewayError(
            f"The progress of {name} cannot be kept in {path}: {error}. Free some space, or delete it if it is damaged."
        ) from error


@contextmanager
def locked(path: Path, timeout: float) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=timeout, check_same_thread=False)) as database:
        for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL"):
            database.execute(f"PRAGMA {pragma}")
        database.executescript("BEGIN EXCLUSIVE; COMMIT")
        yield database
