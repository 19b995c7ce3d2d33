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


@pytest.mark.parametrize(
    "content",
    [
        "word,kind\ncat,noun\nword,noun\n",
        "term,french\n\nid,Identifiant\ntext,Texte\n",
        "column,holds,\nname,A person,needed\ndate,A day,optional\n",
        "column,holds,\n\nname,A person,needed\ndate,A day,optional\n",
        "word,\ncat,noun\nrun,verb\n",
        "weight,,\n1,2,3\n4,5,6\n",
        "land,2024,2025\nPeru,5,6\nChad,7,8\n",
        "sha256,Q1\n9f86d081884c7d65,5\na665a45920422f9d,4\n",
        "id,Please tell us what you think of it.\n1,It is fine on the whole.\n2,I would not buy it again.\n",
        "who,What do you think of it?\nAda,It is fine on the whole.\nBob,I would not buy it again.\n",
    ],
)
def test_a_first_row_as_wide_as_the_table_is_its_header(read, content):
    rows = read(content)
    assert (len(rows), next(iter(rows[0]))) == (2, content.partition(",")[0])


@pytest.mark.parametrize(
    "content",
    [
        "INV-9,lamp\nINV-10,desk\nINV-11,chair\n",
        "1,Hi\n2,The lamp came without a bulb.\n3,The desk has only three legs.\n",
        "ada@example.com,lamp\nbo@example.org,desk\ncy@example.com,chair\n",
        "9f86d081-884c,lamp\na665a459-2042,desk\n2c26b46b-68ff,chair\n",
        "Ada,The lamp broke.\nBob,The desk has only three legs\nCy,Thanks\n",
        "The lamp came without a bulb.\nI paid 20 for the desk.\nI paid 35 for the desk.\n",
        "Where is my lamp?\nHow do I pay for it?\nI want my money back.\n",
        "灯坏了。\n我想退款。\n谢谢\n",
    ],
)
def test_a_first_row_that_is_like_those_below_is_data(read, content):
    assert len(read(content)) == 3
    assert "Found no header" in read.notes


@pytest.mark.parametrize("title", ["Stock, March\n", "Stock,,\n", "Made by,Ada,\nFor,Bob,\n,,\n"])
def test_a_title_over_an_evident_header_is_skipped(read, title):
    assert read(title + "part,shelf,count\nnut,top,5\nbolt,low,6\n")[0] == {"part": "nut", "shelf": "top", "count": "5"}


@pytest.mark.parametrize("above", ["Stock,March\n\n", ",Amounts\n"])
def test_a_title_as_wide_as_the_table_is_named_as_a_guess_and_the_column_settles_it(read, above):
    content = above + "part,count\nnut,5\nbolt,6\n" + "pin,7\n" * 5
    assert len(read(content)) == 8
    assert "set header_row" in read.notes
    assert read(content, column="part")[0] == {"part": "nut", "count": "5"}


def test_a_column_that_is_named_in_a_row_of_data_does_not_make_that_the_header(read):
    assert len(read("field,kind\nphoto,image\ntitle,text\n", column="text")) == 2


@pytest.mark.parametrize("title", ["Survey\n\n", "# Made: today\n# By: Ada\n"])
def test_a_column_tells_the_header_of_one_column_from_a_title(read, title):
    assert read(title + "text\nyes, please\n", column="text") == [{"text": "yes, please"}]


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
