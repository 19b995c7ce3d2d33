import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.documents.tables import sheet_writing
from llm_gateway.documents.tables.header import Hints
from llm_gateway.documents.tables.reading import open_table
from llm_gateway.documents.tables.table import Number
from llm_gateway.errors import TooLargeError

PIECES = ["_x", "000D", "005F", "0041", "_", "\x01", "\r", "\n", " ", "=1+1", "007", "<&", "\udce9", "\uffff", "😀"]
VALUES = (
    st.lists(st.sampled_from(PIECES)).map("".join)
    | st.text()
    | st.booleans()
    | st.integers(-(10**14), 10**14)
    | st.floats(allow_nan=False, allow_infinity=False)
)


def read_back(path):
    with open_table(path, path.name, Hints(header_row=1)) as (table, _):
        return [list(row.values.values()) for row in table.rows()]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(VALUES, min_size=1, max_size=20))
def test_values_read_back_the_same_and_of_the_same_type(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("sheet") / "out.xlsx"
    sheet_writing.write(path, [["id", "value"], *enumerate(values)])
    assert [(type(value), value) for _, value in read_back(path)] == [(type(value), value) for value in values]


def test_a_number_that_excel_would_change_is_written_as_text(tmp_path):
    numbers = ["1.10", "1234567890123456", "0.12345678901234567890123", "1e999"]
    sheet_writing.write(tmp_path / "out.xlsx", [list("abcd"), list(map(Number, numbers))])
    assert read_back(tmp_path / "out.xlsx") == [[1.1, *numbers[1:]]]


def test_one_row_too_many_is_refused(monkeypatch):
    monkeypatch.setattr(sheet_writing, "MAX_ROWS", 3)
    sheet_writing.check("out.xlsx", [["a"]] * 3)
    with pytest.raises(TooLargeError, match="2 rows below the header"):
        sheet_writing.check("out.xlsx", [["a"]] * 4)


async def test_a_cell_that_cannot_fit_is_refused_before_the_first_row(fake):
    fake.write("in.csv", f"text,log\nhello,a\nagain,{'😀' * 16_384}\n")
    with pytest.raises(TooLargeError, match="row 2 has a longer one"):
        await fake.batch(output="out.xlsx", column="text")
    assert not fake.prompts()


async def test_a_result_that_cannot_fit_fails_its_row_and_is_not_cut(fake):
    fake.fake_model("a", answer="x" * 32_768)
    fake.write("in.jsonl", '{"zip": "007", "n": 2.5, "text": "=A1"}\n')
    await fake.batch("in.jsonl", "out.xlsx")
    [[*cells, error]] = read_back(fake.work / "out.xlsx")
    assert (cells, "more than a cell holds" in error) == (["007", 2.5, "=A1", ""], True)
