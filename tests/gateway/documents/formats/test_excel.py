import io

import openpyxl
import pytest

from llm_gateway.documents.tables import workbook
from llm_gateway.errors import FileRefusedError
from tests.support.documents import extracted, place_of


@pytest.fixture
def stock():
    book = openpyxl.Workbook()
    book.active.append(["Counted in March"])
    parts = book.create_sheet("Parts")
    for cells in (["Stock list"], [], ["Part", "Shelf", "Weight"], ["Bolt", "A", 2], ["Nut", None, 0.1 + 0.7]):
        parts.append(cells)
    book.create_sheet("Old").append(["Rivet"])
    book["Old"].sheet_state = "hidden"
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_every_visible_row_comes_with_its_headings_sheet_and_number(stock):
    document = extracted(stock)
    assert place_of("Counted in March", document) == "sheet Sheet, row 1"
    assert place_of("Stock list", document) == "sheet Parts, row 1"
    assert place_of("Part: Nut | Weight: 0.8\n", document) == "sheet Parts, row 5"


def test_a_hidden_sheet_is_named_and_not_read(stock):
    document = extracted(stock)
    assert "Rivet" not in document.text
    assert "'Old'" in document.notes[0]


@pytest.mark.parametrize("limit", [20, 55])
def test_the_limit_of_cells_is_for_one_sheet_and_for_all(stock, monkeypatch, limit):
    monkeypatch.setattr(workbook, "MAX_CELLS", limit)
    with pytest.raises(FileRefusedError, match=f"too large. It has over {limit} cells"):
        extracted(stock)
