import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.documents.tables import delimited, records
from llm_gateway.documents.tables.header import Hints
from llm_gateway.errors import TooLargeError

CELLS = st.lists(st.sampled_from([*'a1 ,;|\t"\né\x1f', "\r\n", "\n7,b,c", "\n7\tb\tc"]), max_size=6).map("".join)
FILLED = CELLS.filter(str.strip)
GRIDS = st.integers(0, 3).flatmap(lambda more: st.lists(st.tuples(FILLED, *[CELLS] * more), min_size=1, max_size=6))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    GRIDS,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([Hints("one"), Hints(header_row=1)]),
)
def test_whatever_csv_writer_writes_is_read_back_cell_for_cell(rows, separator, quoting, line_end, hints):
    headings = ["one", "two", "three", "four"][: len(rows[0])]
    writer = csv.writer(text := io.StringIO(newline=""), delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([headings, *rows])
    table = delimited.table("in", text, ",", hints)
    assert [(tuple(row.values.values()), row.fault) for row in table.rows()] == [(cells, None) for cells in rows]
    assert list(table.headings) == headings


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('a ,"', max_size=6).map(lambda line: line + "\n"), max_size=8), st.integers(0, 3))
def test_however_broken_the_quotes_each_line_is_in_one_record(lines, width):
    assert [line for record in records.read(lines, records.Dialect(",", width=width)) for line in record.lines] == lines


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("before", [0, 1000])
def test_a_quoted_cell_whose_lines_look_like_rows_stays_one_cell_and_is_named(read, separator, before):
    pasted = "See these:\n" + "".join(f"{number}{separator}pin\n" for number in range(600))
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerows([("id", "text"), *[(1, "fine")] * before, (2, pasted), (3, "last")])
    assert [row["text"] for row in read(text.getvalue())] == [*["fine"] * before, pasted, "last"]
    assert f"one row of lines {before + 2} to {before + 603}" in read.notes


def test_a_cell_of_several_lines_of_prose_needs_no_note(read):
    assert (len(read('id,who,text\n1,Ada,"Dear Bob,\nit broke, again.\nBye"\n')), read.notes) == (1, "")


@pytest.mark.parametrize(
    "rows",
    [
        [["1", '"Sturdy', "new"], ["2", "good", "old"], ["3", "bad", "old"]],
        [["1", '"A" grade', "new"], ["2", 'a 3" nail', "old"]],
        [["1", '"Sturdy', "new"], ["2", "good", "old"], ["3", "long", 'it is 8"']],
    ],
    ids=["never closed", "text after it", "closed in another column"],
)
@pytest.mark.parametrize("separator", ",\t")
def test_a_stray_quote_in_an_invalid_file_is_text_and_is_named(read, separator, rows):
    content = "".join(separator.join(cells) + "\n" for cells in [["id", "text", "state"], *rows])
    assert [list(row.values()) for row in read(content)] == rows
    assert "stray quote as text, and its line as one row, in line 2" in read.notes


def test_a_stray_quote_leaves_a_later_cell_of_several_lines_whole(read):
    assert [row["text"] for row in read('id,text\n1,"open\n2,"two\nlines"\n')] == ['"open', "two\nlines"]


def test_a_quoted_cell_past_the_limit_is_refused_and_not_split(read, monkeypatch):
    monkeypatch.setattr(records, "MAX_ROW_CHARS", 200_000)
    with pytest.raises(TooLargeError, match="quote opens in line 2"):
        read('id,text\n1,"' + ("2," + "a" * 1000 + "\n") * 300 + '"\n')


def test_a_quote_that_opens_in_every_row_loses_none(read):
    assert len(read("id,text\n" + 'x","y\n' * 5000)) == 5000
