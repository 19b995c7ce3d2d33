"""Stored formats. `PRAGMA user_version` counts the migrations applied: append to a list of them, never edit one."""

import sqlite3
from collections.abc import Sequence

from ..errors import GatewayError


def migrate(database: sqlite3.Connection, migrations: Sequence[Sequence[str]], what: str) -> None:
    if _version(database) == len(migrations):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        version = _version(database)  # Another window may have got here first.
        if version > len(migrations):
            raise GatewayError(f"{what} was written by a newer llm-gateway. Upgrade, or reconnect this window.")
        for migration in migrations[version:]:
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(migrations)}")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
