"""A batch's progress: one SQLite file for each output, in the state folder. Its lock is the lock on that output."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import GatewayError
from .job import EMBEDDINGS, Outcome
from .kept import KEPT_DAYS, MIGRATIONS, Kept, key_of, locked, opened

MAX_KEPT_BYTES = 500_000_000

_RECENT = 6

Results = Iterable[tuple[bytes, Outcome]]


@dataclass(frozen=True)
class Attempt:
    """A run that is about to begin."""

    identity: Mapping[str, str]
    """Digests of the input, and of all that a row's outcome depends on."""
    order: Mapping[str, Any]
    restart: bool
    is_part: bool
    is_same_file: bool
    """Whether the input is where the last run's was."""
    classifier_role: str | None
    texts: Callable[[], Iterable[str | None]]
    results_in_output: Callable[[], Results]


class Store(Kept):
    def __init__(self, database: sqlite3.Connection, output: Path, name: str) -> None:
        super().__init__(database)
        self._output, self._name = output, name

    def begin(self, attempt: Attempt) -> None:
        """Raises unless the output is free or ours, and whatever is kept belongs to this job or to a mere trial."""
        if os.path.lexists(self._output) and not self._is_output_ours():
            raise GatewayError(
                f"{self._name} exists, and is not as this tool wrote it, so it is left alone. "
                "Choose another output, or delete it. If you have corrected it, give it as the examples."
            )
        earlier, limit = self.identity, attempt.order.get("limit")
        changed = [name for name, value in attempt.identity.items() if earlier.get(name, value) != value]
        # The classifier's labels outlast a run only if it has the same role in this one.
        keeps_guesses = attempt.classifier_role and attempt.classifier_role == self._fact("classifier_role")
        is_stricter = not keeps_guesses and EMBEDDINGS in (self.summary or {}).get("judges", ())
        is_stale = bool(changed) or is_stricter or limit != (self.order or {}).get("limit") or not self._output.exists()
        if changed == ["input"] and (attempt.is_same_file or self._mostly_remain(attempt.texts())):
            changed = []  # A row's outcome depends on its own text alone.
        is_precious = (self._output.exists() or self._count()) and not (attempt.restart or self._fact("is_trial"))
        if changed and is_precious:
            raise GatewayError(
                f"The {' and '.join(changed)} changed since the earlier run for {self._name}, and results are never "
                "mixed. Set restart (--restart) to replace that run, or choose another output."
            )
        if attempt.is_part and is_precious and self._output.exists() and not self._fact("is_part"):
            raise GatewayError(
                f"{self._name} has all its rows, and a trial would replace it with {limit:,}. "
                "Choose another output, or set restart (--restart)."
            )
        with self._database:
            self._set("written", self.written)
            if attempt.restart or changed:
                self._database.execute("DELETE FROM rows")
                self._set("written", 0)
            elif is_stale and self.summary and self._output.exists() and not self._count():
                self._put_all(attempt.results_in_output())
            if not keeps_guesses:
                guessed = "kind = 'audit' OR json_extract(value, '$.judge') = ?"
                self._database.execute(f"DELETE FROM rows WHERE {guessed}", [EMBEDDINGS])
            if attempt.restart or is_stale:
                self._set("summary", None)
            self._set("is_trial", limit is not None and not is_precious)
            self._set("classifier_role", attempt.classifier_role)
            self._set("identity", attempt.identity)
            self._set("order", attempt.order)

    @property
    def identity(self) -> dict[str, str]:
        return self._fact("identity") or {}

    @property
    def written(self) -> int:
        """How many rows were done in the output that this job last wrote."""
        return int((self.summary or {}).get("done") or self._fact("written") or 0)

    @property
    def corrections(self) -> list[int]:
        """Which examples a person changed. It is kept so that a resumed run has the same prompt."""
        return self._fact("corrections") or []

    def teach(self, corrections: list[int], results: Results) -> None:
        with self._database:
            self._set("corrections", corrections)
            self._put_all(results)

    @property
    def order(self) -> dict[str, Any] | None:
        return self._fact("order") or None

    @property
    def summary(self) -> dict[str, Any] | None:
        """Of the run that wrote the output, if it has finished."""
        return self._fact("summary") or None

    def claim(self, draft: Path, *, is_part: bool) -> None:
        """Comes before the draft takes the output's place, so that after a kill either one is known as ours."""
        if os.path.lexists(self._output) and not self._is_output_ours():
            raise GatewayError(f"{self._name} has been written by something else meanwhile. Move it, and run again.")
        with self._database:
            self._set("digests", [*(self._fact("digests") or [])[-3:], _digest(draft)])
            self._set("is_part", is_part)

    def finish(self, summary: Mapping[str, Any]) -> None:
        with self._database:
            self._set("summary", summary)

    def forget_results(self) -> None:
        with self._database:
            self._database.execute("DELETE FROM rows")
        self._database.execute("VACUUM")

    def _put_all(self, results: Results) -> None:
        rows = ((key, json.dumps(vars(outcome))) for key, outcome in results)
        self._database.executemany("INSERT OR REPLACE INTO rows VALUES ('outcome', ?, ?)", rows)

    def _count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM rows").fetchone()[0])

    def _mostly_remain(self, texts: Iterable[str | None]) -> bool:
        """Tells a new version of the input, under another name, from another input."""
        kept = self._database.execute("SELECT count(*) FROM rows WHERE kind = 'outcome'").fetchone()[0]
        found = {key for key in map(key_of, filter(None, texts)) if self.get("outcome", key)}
        return bool(found) and 2 * len(found) >= kept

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
    with opened(path_for(state_dir, output), name) as database:
        yield Store(database, output, name)


def likely_origins(state_dir: Path, examples: Path, digest: str, own: Store) -> Iterator[Store]:
    """The runs that may have written a file of examples: the one for its path or, if it is a copy, the latest."""
    path = path_for(state_dir, examples)
    if not path.exists():
        yield own
    for each in [path] if path.exists() else [each for each, _ in _newest_first(state_dir)[:_RECENT]]:
        with _if_free(each) as run:
            if run and run.identity.get("examples") != digest:  # Or it has these very answers from the person.
                yield run


def tidy(state_dir: Path) -> None:
    """Drops the results of the finished runs that are oldest. What tells that an output is ours stays."""
    total, oldest = 0, time.time() - KEPT_DAYS * 24 * 3600
    for path, found in _newest_first(state_dir):
        total += found.st_size
        if found.st_mtime and (total > MAX_KEPT_BYTES or found.st_mtime < oldest):
            with _if_free(path) as run:
                if not (run and run.summary):
                    continue
                run.forget_results()
            with suppress(OSError):
                os.utime(path, (0, 0))  # So that it need not be opened again.


def _newest_first(state_dir: Path) -> list[tuple[Path, os.stat_result]]:
    files = []
    for path in (state_dir / "batches").glob("*.sqlite3"):
        with suppress(OSError):
            files.append((path, path.stat()))
    return sorted(files, key=lambda file: -file[1].st_mtime)


@contextmanager
def _if_free(path: Path) -> Iterator[Store | None]:
    """Another output's progress, unless it is in use, damaged or from a newer release."""
    with suppress(sqlite3.Error), ExitStack() as stack:
        run = None
        with suppress(sqlite3.Error):
            database = stack.enter_context(locked(path, timeout=0))
            if 0 < database.execute("PRAGMA user_version").fetchone()[0] <= len(MIGRATIONS):
                run = Store(database, path, path.name)
        yield run


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
