import io
import json
import tracemalloc
import zipfile
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.documents.tables import json_rows, json_stream, lines
from llm_gateway.documents.tables import workbook as xlsx
from llm_gateway.documents.tables.table import as_json
from llm_gateway.errors import TooLargeError
from tests.support.workbooks import workbook

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("name", "start"),
    [("in.txt", ""), ("in.csv", 'id,text\n1,"'), ("in.tsv", ""), ("in.jsonl", '{"a": "'), ("in.json", '["')],
)
def test_a_giant_line_is_refused_without_being_held(read, monkeypatch, name, start):
    monkeypatch.setattr(lines, "MAX_ROW_CHARS", 100_000)
    content = (start + "word " * 4_000_000).encode()
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError, match="the limit for a row: 100,000 characters"):
            read(content, name)
        assert tracemalloc.get_traced_memory()[1] < len(content) / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"count": 1, "rows": rows, "tags": ["a"]}])
def test_a_json_array_on_one_line_may_be_longer_than_any_row(read, monkeypatch, wrap):
    monkeypatch.setattr(lines, "MAX_ROW_CHARS", 1000)
    rows = [{"text": f"row {number}"} for number in range(500)]
    assert read(json.dumps(wrap(rows)), "in.json") == rows


@given(st.lists(VALUES, max_size=5), st.integers(1, 40), st.sampled_from([None, 1]))
def test_json_is_the_same_wherever_a_block_ends(values, block, indent):
    text = io.StringIO(json.dumps([{"v": value} for value in values], indent=indent))
    with patch.object(json_stream, "_BLOCK", block):
        rows = list(json_rows.json_table("in", text, is_named_lines=False).rows())
    assert [as_json(row.values["v"]) for row in rows] == [json.dumps(value, ensure_ascii=False) for value in values]


@pytest.mark.parametrize("name", ["in.csv", "in.json"])
def test_a_row_of_millions_of_values_is_refused(read, name):
    with pytest.raises(TooLargeError, match="commas"):
        read("[[" + "1," * 2_000_000 + "1]]", name)


def with_part(name, content):
    with zipfile.ZipFile(file := io.BytesIO(workbook(["id"], [1])), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: with_part("xl/sharedStrings2.xml", b"<si><t>a</t></si>" * 1_100_000), "elements of text"),
        (lambda: workbook([1], part="styles", edit=lambda xml: xml + b"<xf/>" * 400_000), "elements of formatting"),
        (lambda: workbook([1], edit=lambda xml: xml.replace(b"</row>", b"<c/>" * 5_000_000 + b"</row>")), "a row of"),
        (lambda: workbook([1], edit=lambda xml: xml.replace(b'<row r="1"', b'<row r="999999999"')), "1,000 cells"),
    ],
)
def test_a_small_workbook_that_unpacks_to_too_much_is_refused(read, monkeypatch, make, cause):
    monkeypatch.setattr(xlsx, "MAX_CELLS", 1000)
    with pytest.raises(TooLargeError, match=cause):
        read(make(), "in.xlsx")


def test_a_part_that_is_never_opened_does_not_count(read):
    assert read(with_part("xl/pivotCache/pivotCacheRecords1.xml", b"<r/>" * 11_000_000), "in.xlsx") == [{"id": 1}]
