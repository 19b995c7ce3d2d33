import gzip
import io

import pytest

from llm_gateway.documents.tables.header import Hints
from llm_gateway.documents.tables.reading import open_table


def rows(content):
    with open_table(io.BytesIO(content), "piped", Hints()) as (table, _):
        return [dict(row.values) for row in table.rows()]


@pytest.mark.parametrize(
    "content",
    [
        b"who,what\nAda,a lamp\n",
        b"Orders\n\nwho;what\r\nAda;a lamp\r\n",
        "who\twhat\nAda\ta lamp\n".encode("utf-16"),
        gzip.compress(b'{"who": "Ada", "what": "a lamp"}\n', mtime=0),
        b'[\n  {\n    "who": "Ada",\n    "what": "a lamp"\n  }\n]\n',
    ],
)
def test_a_format_is_told_by_its_content(content):
    assert rows(content) == [{"who": "Ada", "what": "a lamp"}]


def test_a_comment_does_not_hide_json_lines():
    assert rows(b'// saved today\n{"a": "x"}\n{"a": "y"}\n')[1:] == [{"a": "x"}, {"a": "y"}]


@pytest.mark.parametrize(
    "lines",
    [
        ["Hi, refund please", "Thanks, all good", "Well, it broke"],
        ["Paid 1,200 for rent", "Paid 3,400 for a car"],
        ["[INFO] started", "[WARN] slow"],
        ["[2026-01-02 10:00] started"],
        ["{name} was not filled in", "Hello"],
        ["Late again", "Hello", "ann, bo, cy", "di, ed, flo", "gus, hal, ida"],
        ["It builds no library,", "so we add one", "of our own", "and keep it,for now", "as it is,at least"],
        ["| part | count |", "|---|---|", "| nut | 5 |", "| pin | 6 |", "| rod | 7 |"],
        ["one"],
    ],
)
def test_lines_that_only_resemble_a_format_lose_no_row(lines):
    assert rows("\n".join(lines).encode()) == [{"text": line} for line in lines]
