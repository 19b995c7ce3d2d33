"""The ledger's format. `PRAGMA user_version` counts the migrations applied: append to them, never edit one."""

import sqlite3

from ..errors import GatewayError

MIGRATIONS = (
    (
        """CREATE TABLE requests (
            id TEXT PRIMARY KEY, at REAL NOT NULL, window_id TEXT NOT NULL, tool TEXT NOT NULL,
            model TEXT NOT NULL, failed INTEGER NOT NULL, wall_seconds REAL NOT NULL,
            prompt_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL,
            completion_tokens INTEGER NOT NULL, generation_seconds REAL NOT NULL,
            spared_input INTEGER NOT NULL, spared_output INTEGER NOT NULL,
            spent_input INTEGER NOT NULL, spent_output INTEGER NOT NULL)""",
        "CREATE INDEX requests_by_window ON requests (window_id, at)",
        """CREATE TABLE reviews (
            request_id TEXT UNIQUE, at REAL NOT NULL, window_id TEXT NOT NULL, model TEXT NOT NULL,
            had_errors INTEGER NOT NULL, error_count INTEGER NOT NULL, savings_pct REAL NOT NULL,
            spent_input INTEGER NOT NULL, spent_output INTEGER NOT NULL)""",
    ),
)


def migrate(database: sqlite3.Connection) -> None:
    if _version(database) == len(MIGRATIONS):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        version = _version(database)  # Another window may have got here first.
        if version > len(MIGRATIONS):
            raise GatewayError("The ledger was written by a newer llm-gateway. Upgrade, or reconnect this window.")
        for migration in MIGRATIONS[version:]:
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
