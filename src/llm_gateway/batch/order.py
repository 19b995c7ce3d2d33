"""A batch's arguments."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..documents.tables import writing
from ..errors import UsageError

STDIN = "-"
MAX_LABELS = 500
MAX_LABEL_CHARS = 200
MAX_HEADER_ROW = 1_000_000


@dataclass(frozen=True)
class Order:
    instruction: str
    input_path: str
    output_path: str
    labels: Sequence[str] | None = None
    schema: Mapping[str, object] | None = None
    column: str | Sequence[str] | None = None
    examples: str | None = None
    model: str | None = None
    restart: bool = False
    header_row: int | None = None
    limit: int | None = None
    every_row: bool | None = None
    """False allows the shortcut. None allows it only for a model that the catalog marks as weak."""
    base: str | None = None
    """Where the first run was started. A folder's files are named from there, wherever it is resumed."""

    @property
    def columns(self) -> list[str]:
        return [name for name in ([self.column] if isinstance(self.column, str) else self.column or ()) if name]

    def __post_init__(self) -> None:
        if not self.instruction.strip():
            raise UsageError("The instruction is empty. Say what to do with each row.")
        writing.check_name(self.output_path)
        if not 0 <= (self.header_row or 0) <= MAX_HEADER_ROW:
            raise UsageError(f"The header row must be 1 to {MAX_HEADER_ROW:,}, or 0 for none, not {self.header_row}.")
        if self.limit is not None and self.limit < 1:
            raise UsageError(f"The limit must be 1 or more, not {self.limit}. Leave it out to do all the rows.")
        if self.labels is None:
            return
        if self.schema is not None:
            raise UsageError("Give labels or a schema, not both.")
        if not 2 <= len(self.labels) <= MAX_LABELS:
            raise UsageError(f"Give 2 to {MAX_LABELS} labels, not {len(self.labels)}.")
        for index, label in enumerate(self.labels):
            if not label.strip() or len(label) > MAX_LABEL_CHARS or label.splitlines() != [label]:
                raise UsageError(f"The label {label[:40]!r} must be one line of 1 to {MAX_LABEL_CHARS} characters.")
            if label in self.labels[:index]:
                raise UsageError(f"The label {label!r} is given twice.")


def split_labels(text: str) -> list[str]:
    """`a,b,"c, d"`."""
    return [
        label.strip()
        for row in csv.reader(io.StringIO(text, None), skipinitialspace=True)
        for label in row
        if label.strip()
    ]
