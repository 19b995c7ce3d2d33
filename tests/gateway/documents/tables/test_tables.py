import csv
import datetime
import io
import json

import openpyxl
import pytest

from llm_gateway.documents.tables import writing
from llm_gateway.documents.tables.table import as_json
from llm_gateway.errors import GatewayError
from tests.support.workbooks import workbook

CLEAN = 'id,text\n007,"Grüße, sagt Jürgen; schön"\n8,"two\nlines"\n9,"a ""quote"""\n'
ROWS = [
    {"id": "007", "text": "Grüße, sagt Jürgen; schön"},
    {"id": "8", "text": "two\nlines"},
    {"id": "9", "text": 'a "quote"'},
]


def saved(separator):
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerows([ROWS[0], *(row.values() for row in ROWS)])
    return text.getvalue()


@pytest.mark.parametrize("column", [None, "TEXT"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *map(saved, ";\t|"),
        "sep=;\n" + saved(";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        saved("\t").encode("utf-16"),
        "Survey results\n\n" + CLEAN,
        "Survey,\n,\n" + CLEAN,
        "# Made: today\n# By: Ada\n" + CLEAN,
        "Survey,\n" + CLEAN,
        "Survey, 2026\n\n" + saved(";"),
        "Survey\n" + saved("\t"),
        "\n" + CLEAN.replace("\n8", "\n,\n\n8").replace("\n007", "\n\n007") + ",\n",
        CLEAN.replace("id,text", "id,text,").replace('"\n8', '",\n8').replace('"\n9', '",\n9'),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, content, column):
    assert read(content, column=column) == ROWS


def test_one_column_of_prose_is_not_split_at_its_commas(read):
    assert read("text\nyes, please\nno, thanks\n") == [{"text": "yes, please"}, {"text": "no, thanks"}]


@pytest.mark.parametrize(
    ("content", "headings", "rows"),
    [
        ("who,said\n\nAda,fine\nBob,~\nCy,~\n", "who|said", "Ada|fine/Bob|~/Cy|~"),
        ("who,said\nAda,~\n\nCy,thanks\nDi,~\nEd,~\n", "who|said", "Ada|~/Cy|thanks/Di|~/Ed|~"),
        ("who,said\nAda,~\nBob,\nCy,thanks\nDi,~\nEd,~\n", "who|said", "Ada|~/Bob|/Cy|thanks/Di|~/Ed|~"),
        ("said\r\r\nthanks\r\r\n~\r\r\n~\r\r\n", "said", "thanks/~/~"),
        (",who,said\nx,Ada,fine\ny,Bob,~\nz,~,~\n", "column_1|who|said", "x|Ada|fine/y|Bob|~/z|~|~"),
        ("who,said,n\nA,ok,\nB,fine,none\n" + "C,x,1\n" * 5, "who|said|n", "A|ok|/B|fine|none" + "/C|x|1" * 5),
        ("customer message\nyes, please\nno, thanks\n", "customer message", "yes, please/no, thanks"),
        ("text\nPaid 1,200\nPaid 3,400\n", "text", "Paid 1,200/Paid 3,400"),
        ("tags\nred;new\nblue;old\n", "tags", "red;new/blue;old"),
        ("Well, ~\n~\nOne, two, ~\n~\n", "column_1", "Well, ~/~/One, two, ~/~"),
        ('text\none\n""\n\ntwo\n', "text", "one//two"),
        ("~\n~ too\n", "column_1", "~/~ too"),
        ("~,good\n~ too,bad\nok,good\n", "column_1|column_2", "~|good/~ too|bad/ok|good"),
        ("1,hello\n", "column_1|column_2", "1|hello"),
        ("What did you like about us?\n~\n", "What did you like about us?", "~"),
        ("Account,123\nPeriod,March\n\nwhen,sum,n\n2026-03-01,5,1\n", "when|sum|n", "2026-03-01|5|1"),
    ],
)
def test_no_row_of_data_is_lost_as_a_title_or_a_header(read, content, headings, rows):
    content, rows = (each.replace("~", "this is a rather long sentence") for each in (content, rows))
    assert read(content) == [dict(zip(headings.split("|"), row.split("|"), strict=True)) for row in rows.split("/")]


def test_a_value_that_equals_the_column_does_not_make_its_row_the_header(read):
    assert read("id,kind\n1,text\n2,image\n", column="text")[0] == {"id": "1", "kind": "text"}


@pytest.mark.parametrize("column", [None, "text"])
def test_text_split_by_unquoted_commas_is_never_passed_off_as_whole(read, column):
    fault = "the row has 4 cells, and the header 2"
    assert read("id,text\n1,a, b, c\n2,d, e, f\n3,g\n", column=column)[:2] == [fault, fault]


def test_a_comma_in_every_row_does_not_hide_the_semicolons(read):
    assert read("Name, Vorname;Text\nA, B;hi\n") == [{"Name, Vorname": "A, B", "Text": "hi"}]


def test_a_table_named_txt_is_known_by_its_column(read):
    assert read(CLEAN, "in.txt", "text") == ROWS


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("in.ndjson", '{"id": 1, "items": [{"a": 1}, {"a": 2}]}', [{"id": "1", "items": [{"a": "1"}, {"a": "2"}]}]),
        ("in.json", '{"id": 1, "items": [{"a": 1}, {"a": 2}]}', [{"a": "1"}, {"a": "2"}]),
        ("in.json", '{"texts": ["a", "b"]}', [{"text": "a"}, {"text": "b"}]),
    ],
)
def test_json_gives_the_rows_that_its_author_meant(read, name, content, rows):
    assert read(content, name) == rows


def test_a_broken_first_line_of_json_is_kept_as_a_fault(read):
    fault, row = read('{oops\n{"text": "a"}\n', "in.jsonl")
    assert (fault[:12], row) == ("invalid JSON", {"text": "a"})


def test_a_margin_a_title_and_a_side_note_leave_a_sheet_readable(read):
    content = workbook(
        [None, "Title"], [None, "k", "t"], [None, 1, "a_x000D_\nb"], [None, 2, "y", "note"], [None, 3, "z"]
    )
    assert [row["t"] for row in read(content, "in.xlsx")] == ["a\r\nb", "y", "z"]


def test_a_formula_that_shows_nothing_is_an_empty_cell(read):
    content = workbook(["id", "t"], [1, '=""'], edit=lambda xml: xml.replace(b'r="B2"', b'r="B2" t="str"'))
    assert read(content, "in.xlsx") == [{"id": 1, "t": ""}]


def test_a_first_row_of_data_is_not_taken_for_a_header(read):
    assert read("1,first\n2,second\n")[0] == {"column_1": "1", "column_2": "first"}


def test_a_bad_row_does_not_swallow_or_stop_the_rest(read):
    rows = read('id,text\n1,"unclosed\n2,one, too many\n3,fine\n4,"ok"\n5,fine\n6\n')
    assert [row["text"] if isinstance(row, dict) else row for row in rows] == [
        *('"unclosed', "the row has 3 cells, and the header 2", "fine", "ok", "fine", "")
    ]


@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\r\n\n".join(map(json.dumps, ROWS)),
        "".join(json.dumps(r, indent=1) for r in ROWS),
    ],
)
def test_json_is_read_by_its_content(read, content, name):
    assert read(content, name) == ROWS


def test_json_numbers_keep_their_spelling_and_a_bad_line_is_one_bad_row(read):
    line = '{"price": 1.10, "big": 12345678901234567890123, "in": [1e5, null]}'
    first, bad, deep, last = read(f'{line}\n{{oops\n{"[" * 5000}\n"bare"', "in.jsonl")
    assert (as_json(first), bad[:12], deep, last) == (line, "invalid JSON", "nested over 100 deep", {"text": "bare"})


def test_plain_lines_have_no_header(read):
    assert read("one, two\n\nthree\r\n", "in.txt") == [{"text": "one, two"}, {"text": "three"}]


def test_a_workbook_keeps_what_its_cells_show(read):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Data")
    for cells in (["Orders"], [], ["id", "day", "sum"], [7, datetime.datetime(2026, 1, 2), "=1+1"], [], [8, None, 2.5]):
        sheet.append(cells)
    sheet["A4"].number_format = "000"
    book.save(content := io.BytesIO())
    assert read(content.getvalue(), "in.xlsx") == [
        {"id": "007", "day": "2026-01-02", "sum": "=1+1"},
        {"id": 8, "day": "", "sum": 2.5},
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no rows"),
        ("a.xlsx", "text", "not a readable XLSX"),
        pytest.param("a.csv", CLEAN.encode("utf-16") + b"\0", "damaged", id="cut-utf-16"),
        pytest.param(
            "a.xlsx", workbook([1], edit=lambda xml: xml.replace(b't="n"', b't="s"')), "not a readable", id="bad-sheet"
        ),
        ("a.xls", "", "Save it as"),
        ("a.json", "[1,", "not valid JSON"),
    ],
)
def test_an_unreadable_file_says_why(read, name, content, cause):
    with pytest.raises(GatewayError, match=cause):
        read(content, name)


def test_only_cells_that_would_run_get_an_apostrophe(tmp_path):
    running = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3+cmd", "\t=1", "- a list"]
    harmless = ["-5", "-1.5e3", "+44 20 7946 0958", "+1 (555) 010-9999", "-12%", "-", "a=b", "007"]
    assert writing.write(tmp_path / "o", ".csv", {"a": "a"}, ({"a": cell} for cell in running + harmless)) == len(
        running
    )
    with (tmp_path / "o").open(newline="") as file:
        assert [cells[0] for cells in csv.reader(file)] == ["a", *(f"'{cell}" for cell in running), *harmless]
