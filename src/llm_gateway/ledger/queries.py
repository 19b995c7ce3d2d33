"""The ledger's SQL."""

import sqlite3
from typing import Literal

from .records import Entry, Review, Totals
from .savings import OUTPUT_WEIGHT

Grouping = Literal["all", "tool", "model", "day"]

_GROUPS = {"all": "''", "tool": "tool", "model": "model", "day": "date(at, 'unixepoch', 'localtime')"}

# One row per request and per review. A review's own cost falls to the tool that it reviews.
_TOTALS = f"""
WITH events AS (
    SELECT q.at, q.window_id, tool, q.model, 1 AS is_request, failed, prompt_tokens, completion_tokens,
           generation_seconds, wall_seconds, NULL AS had_errors, 0 AS error_count,
           (spared_input + {OUTPUT_WEIGHT} * spared_output) * coalesce(savings_pct, 100) / 100.0
               - q.spent_input - {OUTPUT_WEIGHT} * q.spent_output AS net
    FROM requests q LEFT JOIN reviews r ON r.request_id = q.id
    UNION ALL
    SELECT r.at, r.window_id, coalesce(tool, 'ask'), r.model, 0, 0, 0, 0, 0, 0, had_errors, error_count,
           -r.spent_input - {OUTPUT_WEIGHT} * r.spent_output
    FROM reviews r LEFT JOIN requests q ON r.request_id = q.id
)
SELECT {{group}}, sum(is_request), sum(failed), sum(prompt_tokens), sum(completion_tokens),
       coalesce(round(sum(completion_tokens * (generation_seconds > 0)) / sum(generation_seconds), 1), 0),
       round(sum(wall_seconds), 2), count(had_errors), sum(error_count), avg(had_errors),
       CAST(round(sum(net)) AS INTEGER)
FROM events WHERE {{condition}} GROUP BY 1 ORDER BY 1
"""

NOTHING = Totals(0, 0, 0, 0, 0, 0, 0, 0, None, 0)


def insert(database: sqlite3.Connection, record: Entry | Review) -> None:
    values = vars(record) | vars(record.saving)
    if isinstance(record, Entry):
        database.execute(
            """INSERT OR IGNORE INTO requests VALUES (:id, :at, :window, :tool, :model, :failed, :wall_seconds,
            :prompt_tokens, :cached_tokens, :completion_tokens, :generation_seconds,
            :spared_input, :spared_output, :spent_input, :spent_output)""",
            values | vars(record.usage),
        )
    else:
        database.execute(
            """INSERT OR REPLACE INTO reviews VALUES (:request_id, :at, :window, :model, :had_errors,
            :error_count, :savings_pct, :spent_input, :spent_output)""",
            values,
        )


def totals(database: sqlite3.Connection, by: Grouping, window: str | None = None) -> dict[str, Totals]:
    query = _TOTALS.format(group=_GROUPS[by], condition="window_id = :window" if window else "1")
    return {group: Totals(*row) for group, *row in database.execute(query, {"window": window})}


def answer_to_review(database: sqlite3.Connection, window: str, request_id: str | None) -> tuple[str, str] | None:
    """The id and model of the request named, or else of the window's latest unreviewed answer."""
    if request_id is not None:
        cursor = database.execute("SELECT id, model FROM requests WHERE id = ?", [request_id])
    else:
        cursor = database.execute(
            """SELECT id, model FROM requests WHERE window_id = ? AND NOT failed
            AND NOT EXISTS (SELECT 1 FROM reviews WHERE request_id = id) ORDER BY rowid DESC LIMIT 1""",
            [window],
        )
    row = cursor.fetchone()
    return (row[0], row[1]) if row else None
