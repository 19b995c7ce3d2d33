import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.documents.tables import header
from llm_gateway.errors import GatewayError
from tests.support.workbooks import workbook


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (",field,state\nx,name,new\ny,size,old\nz,size,new\n", 3),
        (",,field\nx,p,name\ny,q,size\n", 2),
        (",field\nx,name\ny,size\n", 2),
        (",0,1\n0,5,6\n1,7,8\n", 2),
        ("field,,state\nx,date,new\ny,size,old\n", 2),
        (",who,age\nx,Ada,unknown\n" + "y,Bob,30\n" * 5, 6),
        ("who,age\n\nAda,unknown\n" + "Bob,30\n" * 5, 6),
    ],
)
def test_blank_headings_or_an_odd_second_row_leave_the_first_row_the_header(read, content, count):
    assert len(read(content)) == count
    assert "skipped" not in read.notes


WORDS = st.sampled_from(["name", "date", "red", "two words", "12", "a sentence of more than four words"])


@given(st.integers(0, 2), st.lists(st.lists(WORDS, min_size=3, max_size=3), min_size=1, max_size=8))
def test_nothing_below_a_first_row_that_spans_the_table_is_taken_for_the_header(blanks, rows):
    assert header.find([[""] * blanks + ["left", "middle", "right"][blanks:], *rows], None) in (0, None)


@pytest.mark.parametrize(
    "title", ["Stock\n", "Stock,,\n,,\n", ",Stock,\n\n", "Made by,Ada\nFor,Bob\n\n", "# Made: today\n# By: Ada\n"]
)
def test_a_title_over_words_alone_is_skipped_and_named(read, title):
    assert read(title + "part,shelf,state\nnut,top,new\nbolt,low,old\n")[0]["part"] == "nut"
    assert "as the header ('part, shelf, state'), and skipped" in read.notes


def test_a_header_that_is_only_a_guess_is_shown(read):
    assert len(read("apple,red\npear,green\n")) == 1
    assert "Took row 1 as the header ('apple, red')" in read.notes


@pytest.mark.parametrize(("content", "column"), [("fruit,kg\npear,2\n", None), ("fruit,hue\npear,green\n", "hue")])
def test_an_evident_header_needs_no_note(read, content, column):
    assert (len(read(content, column=column)), read.notes) == (1, "")


def test_a_value_that_comes_again_below_is_no_heading(read):
    assert len(read("apple,red\npear,green\ncherry,red\n")) == 3


def test_a_column_that_is_named_in_a_row_of_data_does_not_make_that_the_header(read):
    assert len(read("field,kind\nphoto,image\ntitle,text\n", column="text")) == 2


def test_a_column_tells_the_header_from_a_title_that_looks_like_one(read):
    assert read("Stock,March\npart,shelf\nnut,top\n", column="shelf") == [{"part": "nut", "shelf": "top"}]


@pytest.mark.parametrize("name", ["in.csv", "in.xlsx"])
@pytest.mark.parametrize(
    ("header_row", "first", "count"),
    [
        (0, {"column_1": "id", "column_2": "name"}, 3),
        (1, {"id": "2025", "name": "2"}, 2),
        (3, {"2025": "a", "2": "b"}, 1),
    ],
)
def test_header_row_settles_it_counting_as_a_spreadsheet_does(read, name, header_row, first, count):
    grid = [["id", "name"], [], ["2025", "2"], ["a", "b"]]
    rows = read(workbook(*grid) if name == "in.xlsx" else "\n".join(map(",".join, grid)), name, None, header_row)
    assert (rows[0], len(rows), read.notes) == (first, count, "")


def test_header_row_reaches_past_a_long_preamble_with_another_separator(read):
    assert read("a, b, c\n" * 500 + "left;right\nx;y\n", "in.txt", header_row=501) == [{"left": "x", "right": "y"}]


@pytest.mark.parametrize("header_row", [2, 9])
def test_an_empty_header_row_is_an_error(read, header_row):
    with pytest.raises(GatewayError, match=f"Row {header_row} of in.csv is empty"):
        read("a,b\n\nc,d\n", header_row=header_row)


def test_any_number_of_empty_rows_may_come_first(read):
    assert read("\n" * 500 + "id,text\n1,a\n") == [{"id": "1", "text": "a"}]
