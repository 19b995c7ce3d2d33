from concurrent.futures import ThreadPoolExecutor

import pytest

from llm_gateway.documents.formats import pdf as reader
from llm_gateway.errors import FileRefusedError
from tests.support.documents import SCAN, extracted, pdf, place_of, printed


def test_text_is_placed_on_its_page_and_blank_pages_count():
    document = extracted(pdf(printed("Rent is due monthly."), "", printed("Keys go back in May.")))
    assert (place_of("Rent", document), place_of("Keys", document), document.notes) == ("page 1", "page 3", [])


def test_large_type_makes_a_heading_and_a_gap_makes_a_paragraph():
    lines = printed("Deposit", 18, 750) + printed("It is held", 10, 700) + printed("in trust.", 10, 688)
    text = extracted(pdf(lines + printed("# not a heading", 10, 650))).text
    assert text == "# Deposit\n\nIt is held\nin trust.\n\n    # not a heading\n"


@pytest.mark.parametrize("stamp", ["", printed("Scanned by a phone")])
def test_a_scan_is_refused_as_one(stamp):
    with pytest.raises(FileRefusedError, match=r"scanned PDF.*OCR"):
        extracted(pdf(SCAN + stamp, SCAN + stamp))


def test_the_scanned_pages_among_others_are_named():
    document = extracted(pdf(printed("Cover"), SCAN, SCAN, SCAN + printed("Recognised words. " * 8, 5), SCAN))
    assert "pages 2-3, 5 was not read" in document.notes[0]
    assert place_of("Recognised", document) == "page 4"


def test_a_password_is_named_as_the_cause():
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
    with pytest.raises(FileRefusedError, match="encrypted"):
        extracted(pdf(printed("Hidden"), trailer=lock))


def test_a_file_that_was_cut_off_is_damaged():
    with pytest.raises(FileRefusedError, match="damaged PDF"):
        extracted(pdf(printed("Lost"))[:60])


@pytest.mark.parametrize(("limit", "message"), [("MAX_PAGES", "over 2 pages"), ("MAX_CHARS", "over 2 characters")])
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(reader, limit, 2)
    with pytest.raises(FileRefusedError, match=message):
        extracted(pdf(*[printed("Page")] * 3))


def test_files_can_be_read_in_parallel_threads():
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda number: extracted(pdf(printed(f"Copy {number}"))).text, range(4))
    assert list(texts) == [f"Copy {number}\n" for number in range(4)]
