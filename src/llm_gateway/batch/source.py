"""The input, as the model is to see it."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..documents.tables.table import Row, Table, as_text
from ..errors import GatewayError, TooLargeError
from ..progress import Progress
from .store import key_of

MAX_ROWS = 10_000_000

_SAMPLE = 256
_LONGEST_SAMPLED = 20_000


@dataclass(frozen=True)
class Source:
    table: Table
    columns: Sequence[str]
    """Those that the model sees. With none, it sees the whole row."""
    longest: int
    """In characters. A longer text could never fit the model, and is not sent to it."""
    total: int
    sample: list[str]

    @classmethod
    def of(cls, table: Table, columns: Sequence[str], longest: int, progress: Progress) -> "Source":
        total = 0
        for total, _ in enumerate(table.rows(), 1):  # Only now are all the columns known.
            if total > MAX_ROWS:
                raise TooLargeError(f"{table.name} has over {MAX_ROWS:,} rows, the limit. Split it.")
            progress.count("counting rows", total, None)
        if not total:
            raise GatewayError(f"{table.name} has no rows of data.")
        source = cls(table, table.columns(columns), longest, total, [])
        # The smallest digests are a fair sample that does not depend on the order of the rows.
        chosen: dict[bytes, str] = {}
        for text in source.texts():
            if text and len(text) <= _LONGEST_SAMPLED:
                chosen[key_of(text)] = text
                if len(chosen) > 2 * _SAMPLE:
                    chosen = dict(heapq.nsmallest(_SAMPLE, chosen.items()))
        source.sample.extend(text for _, text in heapq.nsmallest(_SAMPLE, chosen.items()))
        return source

    @property
    def column(self) -> str | Sequence[str] | None:
        """As stored progress knows it."""
        return self.columns[0] if len(self.columns) == 1 else self.columns or None

    def texts(self) -> Iterator[str | None]:
        return (self.read(row)[0] or None for row in self.table.rows())

    def read(self, row: Row) -> tuple[str, str | None]:
        """The row's text, or else why it has none for the model."""
        if row.fault:
            return "", row.fault
        text = self._text(row)
        if len(text) > self.longest:
            return "", f"too long: its {len(text):,} characters are far more than the model's context holds"
        return text, None if text else "empty"

    def _text(self, row: Row) -> str:
        if row.text is not None:
            return row.text.strip()
        values = {key: row.values.get(key) for key in self.columns} or row.values
        cells = {key: text for key, value in values.items() if (text := as_text(value).strip())}
        if len(values) == 1:
            return next(iter(cells.values()), "")
        return "\n".join(f"{key.strip()}: {text}" for key, text in cells.items())
