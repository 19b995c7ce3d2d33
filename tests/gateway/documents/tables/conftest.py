import pytest

from llm_gateway.documents.tables.header import Hints
from llm_gateway.documents.tables.reading import open_table


@pytest.fixture
def read(tmp_path):
    """A file's rows, with its fault in place of a bad one. `read.notes` is then what the summary would say."""

    def rows(content, name="in.csv", column=None, header_row=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_table(tmp_path / name, name, Hints(column, header_row)) as (table, _):
            found = [row.fault or dict(row.values) for row in table.rows()]
            rows.notes = " ".join(table.notes)
            return found

    return rows
