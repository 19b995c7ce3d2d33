"""The input, as the model is to see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..documents.loading import SecretCells
from ..documents.tables.table import Row, Table, as_text
from ..errors import GatewayError, TooLargeError
from ..progress import Progress

MAX_ROWS = 10_000_000


@dataclass(frozen=True)
class Source:
    table: Table
    columns: Sequence[str]
    """Those that the model sees. With none, it sees the whole row."""
    longest: int
    """In characters. A longer text could never fit the model, and is not sent to it."""
    total: int
    secrets: SecretCells

    @classmethod
    def of(cls, table: Table, columns: Sequence[str], longest: int, progress: Progress) -> "Source":
        total = 0
        for total, _ in enumerate(table.rows(), 1):  # Only now are all the columns known.
            if total > MAX_ROWS:
                raise TooLargeError(f"{table.name} has over {MAX_ROWS:,} rows, the limit. Split it.")
            progress.count("counting rows", total, None)
        if not total:
            raise GatewayError(f"{table.name} has no rows of data.")
        return cls(table, table.columns(columns), longest, total, SecretCells(table))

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
