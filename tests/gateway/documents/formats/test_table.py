import contextlib
import gzip
import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.documents.formats import extract, table
from llm_gateway.errors import FileRefusedError
from tests.support.documents import docx, extracted, paragraph, pdf, printed, zipped
from tests.support.workbooks import workbook

OLD_OFFICE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)
SAMPLES = {
    "pdf": pdf(printed("Quince")),
    "docx": docx(paragraph("Quince")),
    "xlsx": workbook(["Quince"]),
    "html": b"\xef\xbb\xbf<!-- saved -->\n<HTML><p>Quince</p>",
    "ipynb": b'{"cells": [{"cell_type": "markdown", "source": "Quince"}]}',
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", ["stdin", "WRONG.PDF"])
@pytest.mark.parametrize("kind", SAMPLES)
def test_the_content_tells_the_format(kind, name, pack):
    assert extracted(pack(SAMPLES[kind]), name).text.splitlines()[-1] == "Quince"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"Files begin with %PDF-1.4 or <html>.", "notes.txt"),
        (b"Only text.", "notes.docx"),
        (gzip.compress(b"A log line", mtime=0), "app.log.gz"),
        (zipped({"Main.class": "x"}), "app.jar"),
        (b"", "empty.txt"),
    ],
)
def test_other_files_are_left_at_their_start(content, name):
    file = io.BytesIO(content)
    assert (extract(file, name), file.tell()) == (None, 0)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (OLD_OFFICE, "a.doc", "old Office format.*Save it as"),
        (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", "encrypted.*password"),
        (zipped({"ppt/presentation.xml": ""}), "a", "PowerPoint.*Save it as PDF"),
        (zipped({"content.xml": ""}), "a.odt", "an OpenDocument file"),
        (SAMPLES["docx"][:-30], "a.DOCX", "damaged Word document"),
        (zipped({"other": ""}), "a.xlsx", "damaged Excel workbook"),
        (b"", "a.pdf", "damaged PDF"),
        (gzip.compress(SAMPLES["pdf"])[:-20], "a.pdf.gz", "damaged archive"),
    ],
)
def test_a_refusal_names_the_cause(content, name, message):
    with pytest.raises(FileRefusedError, match=message):
        extracted(content, name)


def test_gzip_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(table, "MAX_BYTES", 10_000)
    with pytest.raises(FileRefusedError, match="too large"):
        extracted(gzip.compress(SAMPLES["pdf"] + bytes(20_000)))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["docx", "xlsx", "html", "ipynb"]), st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_damage_gives_text_or_a_refusal(kind, share, noise):
    content = bytearray(SAMPLES[kind])
    start = int(len(content) * share)
    content[start : start + len(noise)] = noise
    with contextlib.suppress(FileRefusedError):
        document = extracted(bytes(content), f"a.{kind}")
        assert document is None or all(first <= document.text.count("\n") for first, _ in document.places)


def test_plain_text_imports_no_parser():
    program = (
        "import io, sys; from llm_gateway.documents.formats import extract; extract(io.BytesIO(b'text'), 'a.txt');"
        "print({'lxml', 'openpyxl', 'pypdfium2', 'html.parser'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
