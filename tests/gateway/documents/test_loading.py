"""The secret cells of a table, in text and in rows. Each secret stands between « and »."""

import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.documents import loading, secret_cells
from tests.support.documents import docx, paragraph
from tests.support.workbooks import workbook

TOKEN = "Fake" + "0tok9" * 3
LIMIT = 1 << 24


def streamed(name, content):
    with loading.stream(io.BytesIO(content if isinstance(content, bytes) else content.encode()), name, LIMIT) as found:
        return "".join(found.pieces)


TABLES = [
    ("a.csv", "user,password,note\nann,«fake horse»,first\nbob,,none yet\ncy,«password»,last"),
    ("a.csv", "user,password\nadmin,«password»\nguest,«fake»\nkim,«123»\nlee,«$fake»\n"),
    ("a.csv", 'id;API Key;note\r\n1;"«fa;""ke»";"a;b"\r\n2;«fake»;c\r\n'),
    ("a.csv", "Password list\n\nname,db_password,port\nann,«fake»,80\n"),
    ("a.csv", "Made by,ann,today\nname,password,town\nbob,«fake»,Oslo\ncy,«faketwo»,Rome\n"),
    ("a.csv", "Made by,ann\n\nname,Admin password\nbob,«fake»\ncy,«faketwo»\n"),
    ("a.csv", "name,password,2024\nbob,«fake»,1\n"),
    ("a.csv", "sep=;\nname;secret\nann;«fake»\n"),
    ("a.csv", 'name, password\n"Lee, Ann", «fake»\nbob, "«fa, ke»"\n'),
    ("a.csv", "name,password,city\nann,«fake»,Oslo\nLee,«Bo»,«fake»,Rome\ncy,«fake»,Bern\ndi,«fake»,Riga\n"),
    ("a.csv", "password\n«fake»\n«faketwo»\n"),
    ("a.csv", f"name,token\nann,«{TOKEN}»\nbob,comma\n"),
    ("a.csv", "stage,name,value\nlive,HOST,db\nlive,DB_PASSWORD,«a fake»\ntest,API key,«faketwo»\ntest,PORT,80\n"),
    ("a.csv", "HOST,db\nPORT,80\nAPI_KEY,«fake2»\nUSER,ann\n"),
    ("a.csv", "DB_PASSWORD,«fake»\n«API_KEY»,«faketwo»\n"),
    ("a.csv", "password,user\n«fake»,ann\n"),
    ("stdin", "User name,Access key ID,Secret access key\nann,one,«fake»\n"),
    ("stdin", "password\n«fake»\n«faketwo»\n"),
    ("a.log", "user\tpassword\nadmin\t«password»\nann\t«fake»\n"),
    ("a.dat", "user, password\nadmin, «password»\nann, «fake»\n"),
    ("a.dat", "Settings,\nname,value\nHOST,db\nDB_PASSWORD,«fake»\n"),
    ("a.sql", "user;password\nadmin;«password»\nann;«fake»\n"),
    ("a.md", "# Accounts\n\n| user | password |\n|---|---|\n| ann | «fake »|\n| bob | «faketwo »|\n"),
]
NO_SECRETS = [
    ("a.csv", "name,has_password,password_hint,How do you keep your password?\nann,true,a pet,in my head\n"),
    ("a.csv", "1,password reset,open\n2,invoice,closed\n3,refund,open\n"),
    ("a.csv", "text,topic\nForgot my password,password_reset\nWhere is it,delivery\n"),
    ("a.csv", "topic,text\nrefund,Pay me back\npassword_reset,I cannot log in\ndelivery,Where is it\n"),
    ("a.csv", "id,topic,state\nT-1,password,open\nT-2,invoice,closed\n"),
    ("a.py", "user, password\nfirst, second\nthird, fourth\n"),
    ("A.java", "import a.Password;\nimport a.User;\nimport a.Role;\n"),
    ("a.c", "API_KEY,\nOTHER,\nTHIRD,\nFOURTH\n"),
    ("notes.txt", "First of all, change your password\nThen, log in again\n"),
    ("notes.md", "Password\n\nChoose a long one.\nKeep it safe.\n"),
]


@pytest.mark.parametrize(("name", "marked"), TABLES + NO_SECRETS)
def test_the_secret_cells_are_masked_and_all_else_stays_as_it_is(name, marked):
    text, masked = re.sub("[«»]", "", marked), re.sub("«.*?»", "…", marked)
    assert streamed(name, text) == loading.whole(io.BytesIO(text.encode()), name, LIMIT).text == masked
    copy = loading.whole(io.BytesIO(text.encode()), name, LIMIT, is_masked=False)
    assert (copy.text, copy.secrets) == (text, re.findall("«(.*?)»", marked))


@pytest.mark.parametrize("marked", [marked for name, marked in TABLES if name == "a.csv"])
def test_no_row_heading_or_note_of_a_masked_table_has_a_secret(marked):
    with loading.masked_table(io.BytesIO(re.sub("[«»]", "", marked).encode()), "a.csv") as table:
        shown = repr([*table.rows(), table.headings, table.notes])
    assert ("…" in shown, re.search("(?i)fa.{0,3}ke", shown)) == (True, None)


@pytest.mark.parametrize("name", ["a.xlsx", "a.dat"])
@pytest.mark.parametrize(
    "rows",
    [
        [["user", "password"], ["admin", "password"], ["ann", "fake | two: fake"]],
        [["password"], ["fake"], ["faketwo"]],
        [["Accounts"], [], [None, "user", "API key"], [None, "ann", "fake"]],
        [["Name", "Value"], ["HOST", "db"], ["DB_PASSWORD", "a fake"]],
        [["Server:", "db"], ["Password:", "fake"]],
    ],
)
def test_a_workbooks_cells_are_masked_whatever_it_is_called(name, rows):
    shown = streamed(name, workbook(*rows))
    assert ("…" in shown, "fake" in shown) == (True, False)
    assert "fake" in loading.whole(io.BytesIO(workbook(*rows)), name, LIMIT, is_masked=False).text


def test_a_key_of_json_is_the_heading_of_all_that_is_under_it():
    record = {"API keys": ["fake"], "env": [{"name": "DB_PASSWORD", "value": "fake"}, {"name": "A", "value": "b"}]}
    masked = loading.masked_json(io.BytesIO(json.dumps(record).encode()), "a.json", LIMIT)
    assert masked == json.loads(json.dumps(record).replace("fake", "…"))


def test_rows_between_stray_quotes_show_no_secret():
    assert "fake" not in streamed("a.tsv", 'name\tnote\tpassword\nann\t"open\tfake\nbob\tx\tfake\ncy\tshut"\tfake\n')


CELLS = st.text('ab ,"\n', max_size=6)


@settings(max_examples=200)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=5), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_however_cells_are_quoted_no_secret_is_left_and_lines_keep_their_numbers(rows, quoting):
    file = io.StringIO()
    body = [(number, before, f"FAKE{middle}FAKE", after) for number, (before, middle, after) in enumerate(rows)]
    csv.writer(file, quoting=quoting).writerows([("id", "name", "password", "note"), *body])
    text = streamed("a.csv", file.getvalue())
    assert ("FAKE" in text, text.count("\n")) == (False, file.getvalue().count("\n"))


@pytest.mark.parametrize(("header", "row"), [("id,password", "{0},{1}"), ("name,value", "DB{0}_PASSWORD,{1}")])
def test_a_row_is_masked_wherever_the_text_was_split(header, row):
    def table(secret):
        return f"{header}\n" + "".join(row.format(number, secret) + "\n" for number in range(300))

    text = table("fake")
    pieces = [text[:1000], *(text[at : at + 7] for at in range(1000, len(text), 7))]
    assert "".join(secret_cells.hidden("a.csv", pieces, lambda _: "…")) == table("…")


def in_markdown(rows):
    head, *rest = (f"| {' | '.join(row)} |\n" for row in rows)
    return "notes.md", "Some prose comes first, and goes on.\n\n" * 40 + head + "|---|---|---|\n" + "".join(rest)


def in_html(rows):
    cells = ("".join(f"<td><b>{cell}</b></td>\n" for cell in row) for row in rows)
    return "page.html", f"<html><p>Logins</p><table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table></html>"


def in_word(rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "memo.docx", docx(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>")


@pytest.mark.parametrize("written", [in_markdown, in_html, in_word])
@pytest.mark.parametrize(
    "rows",
    [
        [("user", "Password", "town"), ("", "«fake horse»", "Oslo"), ("bob", "«faketwo»", "Rome")],
        [("stage", "name", "value"), ("live", "HOST", "somewhere"), ("live", "DB_PASSWORD", "«fakeone»")],
        [("field", "type", "meaning"), ("password", "string", "What the user types"), ("locale", "string", "Language")],
    ],
    ids=["a column", "names and values", "a manual"],
)
def test_a_table_inside_a_document_is_masked_by_its_header(written, rows):
    text = streamed(*written([[cell.strip("«»") for cell in row] for row in rows]))
    for cell in filter(None, (cell for row in rows for cell in row)):
        assert (cell.strip("«»") in text) != cell.startswith("«")
