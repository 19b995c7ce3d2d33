"""A table's column that is headed as a secret."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.documents.secret_columns import masked

TOKEN = "Fake" + "0tok9" * 3


def shown(name, text, size=1 << 16):
    return "".join(masked(name, [text[: 1 << 16], *(text[at : at + size] for at in range(1 << 16, len(text), size))]))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "user,password,note\nann,«fake horse»,first\nbob,,none yet\ncy,«password»,last"),
        ("a.csv", "user,password\nadmin,«password»\nguest,«fake»\n"),
        ("a.csv", 'id;API Key;note\r\n1;«"fa;""ke"»;"a;b"\r\n2;«fake»;c\r\n'),
        ("a.csv", "Accounts in March\n\nname,db_password,port\nann,«fake»,80\n"),
        ("a.csv", "sep=;\nname;secret\nann;«fake»\n"),
        ("a.csv", 'name, password\n"Lee, Ann", «fake»\nbob, «"fa, ke"»\n'),
        ("a.csv", "name,password,city\nann,«fake»,Oslo\nLee,«Bo»,«fake»,Rome\ncy,«fake»,Bern\ndi,«fake»,Riga\n"),
        ("a.csv", "password\n«fake»\n«faketwo»\n"),
        ("a.csv", f"name,token\nann,«{TOKEN}»\nbob,comma\n"),
        ("stdin", "User name,Access key ID,Secret access key\nann,one,«fake»\n"),
        ("a.csv", "name,has_password,password_hint,How do you keep your password?\nann,true,a pet,in my head\n"),
        ("a.csv", "1,password reset,open\n2,invoice,closed\n3,refund,open\n"),
        ("a.py", "user, password\nfirst, second\nthird, fourth\n"),
        ("notes.txt", "First of all, change your password\nThen, log in again\n"),
    ],
)
def test_the_secret_cells_are_masked_and_all_else_stays_as_it_is(name, text):
    parts = text.replace("»", "«").split("«")
    assert shown(name, "".join(parts)) == "".join("…" if index % 2 else part for index, part in enumerate(parts))


def test_rows_between_stray_quotes_show_no_secret():
    assert "fake" not in shown("a.tsv", 'name\tnote\tpassword\nann\t"open\tfake\nbob\tx\tfake\ncy\tshut"\tfake\n')


CELLS = st.text('ab ,"\n', max_size=6)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=5), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_however_cells_are_quoted_no_secret_is_left_and_lines_keep_their_numbers(rows, quoting):
    file = io.StringIO()
    body = [(number, before, f"FAKE{middle}FAKE", after) for number, (before, middle, after) in enumerate(rows)]
    csv.writer(file, quoting=quoting).writerows([("id", "name", "password", "note"), *body])
    text = shown("a.csv", file.getvalue())
    assert ("FAKE" in text, text.count("\n")) == (False, file.getvalue().count("\n"))


def test_a_row_is_masked_wherever_the_text_was_split():
    text = "id,password\n" + "".join(f"{number},fake{number}\n" for number in range(6000))
    assert shown("a.csv", text, size=7) == "id,password\n" + "".join(f"{number},…\n" for number in range(6000))
