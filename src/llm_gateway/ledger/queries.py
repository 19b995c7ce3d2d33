"""The ledger's SQL."""

import sqlite3
from dataclasses import replace
from typing import Literal

from .records import DIGEST, OVERHEAD, REREAD, Entry, RecentCall, Review, Totals
from .savings import OUTPUT_WEIGHT, Credit

Grouping = Literal["all", "tool", "model", "day"]

_GROUPS = {"all": "''", "tool": "tool", "model": "model", "day": "date(at, 'unixepoch', 'localtime')"}

_ENTRIES = f"""
WITH priced AS (
    SELECT q.*, q.rowid AS number, replaced - q.spent_input - {OUTPUT_WEIGHT} * q.spent_output AS counted,
           CAST(round((spared_input + {OUTPUT_WEIGHT} * spared_output) * coalesce(savings_pct, 100) / 100.0) AS INTEGER)
               AS credited
    FROM requests q LEFT JOIN reviews r ON r.request_id = q.id
), entries AS (
    SELECT *, counted * (asker = 'claude') AS measured, credited * (asker = 'claude') AS estimated FROM priced
)"""

# One row per entry and per review. Only a review of the first format holds its own cost.
_TOTALS = f"""{_ENTRIES}, events AS (
    SELECT at, window_id, tool, model, CASE WHEN tool != '{OVERHEAD}' THEN asker END AS asker, failed,
           prompt_tokens, completion_tokens, generation_seconds, wall_seconds, NULL AS had_errors, 0 AS error_count,
           measured, estimated, (counted + credited) * (asker = 'unknown') AS old
    FROM entries
    UNION ALL
    SELECT r.at, r.window_id, coalesce(tool, 'ask'), r.model, NULL, 0, 0, 0, 0, 0, had_errors, error_count,
           0, 0, -r.spent_input - {OUTPUT_WEIGHT} * r.spent_output
    FROM reviews r LEFT JOIN requests q ON r.request_id = q.id
)
SELECT {{group}}, count(asker), sum(asker IS 'claude'), sum(asker IS 'person'), sum(failed AND asker IS NOT NULL),
       sum(prompt_tokens), sum(completion_tokens),
       coalesce(round(sum(completion_tokens * (generation_seconds > 0)) / sum(generation_seconds), 1), 0),
       round(sum(wall_seconds * (asker IS NOT NULL)), 2), count(had_errors), sum(error_count), avg(had_errors),
       sum(measured), sum(estimated), sum(measured + estimated), sum(old)
FROM events WHERE {{condition}} GROUP BY 1 ORDER BY 1
"""

_RECENT = f"""{_ENTRIES}
SELECT id, datetime(at, 'unixepoch', 'localtime'), asker, tool, failed, remark, measured, estimated
FROM entries WHERE tool != '{OVERHEAD}' ORDER BY at DESC, number DESC LIMIT ?
"""


def insert(database: sqlite3.Connection, record: Entry | Review) -> None:
    if isinstance(record, Review):
        database.execute(
            """INSERT OR REPLACE INTO reviews VALUES (:request_id, :at, :window, :model, :had_errors,
            :error_count, :savings_pct, 0, 0)""",
            vars(record),
        )
    elif entry := _as_it_counts(database, record):
        database.execute(
            """INSERT OR IGNORE INTO requests VALUES (:id, :at, :window, :tool, :model, :failed, :wall_seconds,
            :prompt_tokens, :cached_tokens, :completion_tokens, :generation_seconds,
            :read, :written, :reply, :call, :asker, :replaced, :job, :command, :remark)""",
            vars(entry) | vars(entry.usage) | vars(entry.credit),
        )


def _as_it_counts(database: sqlite3.Connection, entry: Entry) -> Entry | None:
    if entry.asker != "claude":
        return replace(entry, call=0, reply=0, credit=Credit())
    if entry.tool == REREAD and entry.command:
        return entry if _follows_a_digest(database, entry) else None
    if entry.failed or entry.tool == REREAD:
        return replace(entry, credit=Credit())
    credit = entry.credit
    query = "SELECT sum(spared_input), sum(spared_output) FROM requests WHERE job = ?"
    read, written = database.execute(query, [credit.job]).fetchone()
    if read is None:
        return entry
    rest = Credit(max(0, credit.read - read), max(0, credit.written - written), credit.job)
    return replace(entry, credit=rest, remark="earlier part not credited" if rest.written else "repeat, no credit")


def _follows_a_digest(database: sqlite3.Connection, entry: Entry) -> bool:
    """Any later run of the command is one that Claude would have made without us too."""
    query = "SELECT tool FROM requests WHERE command = ? AND at <= ? ORDER BY at DESC LIMIT 1"
    return bool(database.execute(query, [entry.command, entry.at]).fetchone() == (DIGEST,))


def totals(database: sqlite3.Connection, by: Grouping, window: str | None = None) -> dict[str, Totals]:
    query = _TOTALS.format(group=_GROUPS[by], condition="window_id = :window" if window else "1")
    return {group: Totals(*row) for group, *row in database.execute(query, {"window": window})}


def recent(database: sqlite3.Connection, most: int) -> list[RecentCall]:
    """Newest first."""
    return [
        RecentCall(request_id, at, asker, tool, bool(failed), remark, measured, estimated, measured + estimated)
        for request_id, at, asker, tool, failed, remark, measured, estimated in database.execute(_RECENT, [most])
    ]


def answer_to_review(database: sqlite3.Connection, window: str, request_id: str | None) -> tuple[str, str] | None:
    """The id and model of the request named, or else of the window's latest unreviewed answer."""
    if request_id is not None:
        cursor = database.execute("SELECT id, model FROM requests WHERE id = ?", [request_id])
    else:
        cursor = database.execute(
            """SELECT id, model FROM requests WHERE window_id = ? AND NOT failed AND tool NOT IN (?, ?, ?)
            AND NOT EXISTS (SELECT 1 FROM reviews WHERE request_id = id) ORDER BY rowid DESC LIMIT 1""",
            [window, DIGEST, REREAD, OVERHEAD],
        )
    row = cursor.fetchone()
    return (row[0], row[1]) if row else None
