"""A batch's progress: one SQLite file for each output, in the state folder. Its lock is the lock on that output."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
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
)

Kind = Literal["outcome", "survey"]


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class Store:
    def __init__(self, database: sqlite3.Connection, output: Path, name: str) -> None:
        self._database, self._output, self._name = database, output, name

    def begin(self, identity: Mapping[str, str], order: Mapping[str, object], *, restart: bool) -> None:
        """Raises unless the output is free or ours, and whatever is kept belongs to this very job."""
        if os.path.lexists(self._output) and not self._is_output_ours():
            raise GatewayError(
                f"{self._name} exists, and is not as this tool wrote it, so it is left alone. "
                "Choose another output, or delete it."
            )
        earlier = self._fact("identity") or {}
        changed = [name for name, value in identity.items() if earlier.get(name, value) != value]
        has_work = self._output.exists() or self._database.execute("SELECT 1 FROM rows").fetchone()
        if changed and has_work and not restart:
            raise GatewayError(
                f"The {' and '.join(changed)} changed since the earlier run for {self._name}, and results are never "
                "mixed. Set restart (--restart) to replace that run, or choose another output."
            )
        with self._database:
            if restart or changed:
                self._database.execute("DELETE FROM rows")
            if restart or changed or not self._output.exists():
                self._set("summary", None)
            self._set("identity", identity)
            self._set("order", order)

    @property
    def order(self) -> dict[str, Any] | None:
        return self._fact("order") or None

    @property
    def summary(self) -> dict[str, Any] | None:
        """Of the run that wrote the output, if it has finished."""
        return self._fact("summary") or None

    def get(self, kind: Kind, key: bytes) -> Any:
        found = self._database.execute("SELECT value FROM rows WHERE kind = ? AND key = ?", [kind, key]).fetchone()
        return found and json.loads(found[0])

    def put(self, kind: Kind, key: bytes, value: object) -> None:
        with self._database:
            self._database.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?)", [kind, key, json.dumps(value)])

    def claim(self, draft: Path) -> None:
        """Comes before the draft takes the output's place, so that after a kill either one is known as ours."""
        if os.path.lexists(self._output) and not self._is_output_ours():
            raise GatewayError(f"{self._name} has been written by something else meanwhile. Move it, and run again.")
        with self._database:
            self._set("digests", [*(self._fact("digests") or [])[-3:], _digest(draft)])

    def finish(self, summary: Mapping[str, Any]) -> None:
        with self._database:
            self._set("summary", summary)
            self._database.execute("DELETE FROM rows")
        self._database.execute("VACUUM")

    def _is_output_ours(self) -> bool:
        return self._output.is_file() and _digest(self._output) in (self._fact("digests") or ())

    def _fact(self, name: str) -> Any:
        found = self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return found and json.loads(found[0])

    def _set(self, name: str, value: object) -> None:
        self._database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])


def path_for(state_dir: Path, output: Path) -> Path:
    return state_dir / "batches" / f"{hashlib.sha256(os.fsencode(output)).hexdigest()[:24]}.sqlite3"


@contextmanager
def open_store(state_dir: Path, output: Path, name: str) -> Iterator[Store]:
    path = path_for(state_dir, output)
    state_dir.mkdir(0o700, parents=True, exist_ok=True)
    path.parent.mkdir(0o700, exist_ok=True)
    try:
        # The timeout covers a run that has just been cancelled, and is still letting go.
        with closing(sqlite3.connect(path, timeout=1, check_same_thread=False)) as database:
            for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL"):
                database.execute(f"PRAGMA {pragma}")
            database.executescript("BEGIN EXCLUSIVE; COMMIT")
            migrate(database, MIGRATIONS, f"The progress of {name}")
            yield Store(database, output, name)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise GatewayError(f"Another batch is writing {name}. Wait for it, or choose another output.") from error
        raise GatewayError(
            f"The progress of {name} cannot be kept in {path}: {error}. Free some space, or delete it if it is damaged."
        ) from error


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
