"""Rows whose answers a person has given."""

from collections.abc import Sequence

from ..documents.tables.table import Table, as_text
from ..errors import TooLargeError, UsageError
from ..files.masking import quoted
from .job import Example

MAX_EXAMPLES = 1000
MAX_EXAMPLE_CHARS = 2_000_000


def read(table: Table, labels: Sequence[str]) -> list[Example]:
    rows, size = [], 0
    for row in table.rows():
        rows.append(row)
        size += sum(len(as_text(value)) for value in row.values.values())
        if len(rows) > MAX_EXAMPLES or size > MAX_EXAMPLE_CHARS:
            raise TooLargeError(
                f"{table.name} has over {MAX_EXAMPLES} examples or {MAX_EXAMPLE_CHARS:,} characters, the limit. "
                "A few for each label will do."
            )
    columns = table.column("input"), table.column("output")
    spellings = {label.casefold(): label for label in labels} | {label: label for label in labels}
    found = []
    for number, row in enumerate(rows, 1):
        given, output = (as_text(row.values.get(column)).strip() for column in columns)
        if row.fault or not (given and output):
            raise UsageError(f"Example {number} in {table.name} is unusable: {row.fault or 'a cell is empty'}.")
        if labels and not (output := spellings.get(output) or spellings.get(output.casefold(), "")):
            shown = quoted(as_text(row.values[columns[1]]), 60)
            raise UsageError(f"Example {number} in {table.name} has the output {shown}, which is not among the labels.")
        found.append(Example(given, output))
    return found
