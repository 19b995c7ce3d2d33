import pytest

from llm_gateway.documents.formats import word
from llm_gateway.errors import FileRefusedError
from tests.support.documents import WORD_NAMESPACES, docx, extracted, paragraph, place_of, run, zipped

NUMBERING = """<w:abstractNum w:abstractNumId="0">
<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1."/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>
<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="0"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>"""


def item(depth, list_id=1):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


def lines(content):
    return list(filter(None, extracted(content).text.split("\n")))


def test_headings_are_known_in_any_language_of_word():
    styles = '<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>'
    body = paragraph("Miete", '<w:pStyle w:val="berschrift2"/>') + paragraph("Text", '<w:outlineLvl w:val="9"/>')
    assert lines(docx(body, styles=styles)) == ["## Miete", "Text"]


def test_clauses_have_the_numbers_that_word_shows():
    body = "".join(paragraph("x", item(depth)) for depth in (0, 1, 1, 2, 0, 1)) + paragraph("x", item(0, 2))
    assert lines(docx(body, numbering=NUMBERING)) == ["I. x", "I(a) x", "I(b) x", "- x", "II. x", "II(a) x", "IX. x"]


def test_tracked_changes_count_as_accepted():
    deleted = "<w:del><w:r><w:delText>ten</w:delText></w:r></w:del>"
    changes = f"{deleted}<w:moveFrom>{run('moved')}</w:moveFrom><w:ins>{run('six')}</w:ins>"
    gone = f"<w:p><w:pPr>{item(0)}<w:rPr><w:del/></w:rPr></w:pPr>{deleted}</w:p>"
    assert lines(docx(gone + paragraph("Days: ", item(0), changes), numbering=NUMBERING)) == ["I. Days: six"]


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    both = f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>"
    assert lines(docx(paragraph("Be", more=both + run("side")))) == ["Beside", "Boxed"]


def test_each_part_has_its_place():
    row = "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>".format
    table = f"<w:tbl>{row(paragraph('Item'), paragraph('Cost'))}{row(paragraph('Tea'), paragraph('3'))}</w:tbl>"
    noted = paragraph("Noted", more='<w:r><w:footnoteReference w:id="7"/></w:r>')
    footnotes = f'<w:footnote w:id="7">{paragraph("Small print")}</w:footnote>'
    body = f"{paragraph('First')}{table}<w:sdt><w:sdtContent>{noted}</w:sdtContent></w:sdt>"
    document = extracted(docx(body, footnotes=footnotes, header1=paragraph("Draft")))
    found = [place_of(words, document) for words in ("Draft", "| Tea | 3 |", "Noted [footnote 1]", "Small print")]
    assert found == ["header", "table 1, row 2", "paragraph 2", "footnote 1"]


def test_entities_are_never_expanded():
    xml = f'<!DOCTYPE d [<!ENTITY a "aaaa">]><w:document {WORD_NAMESPACES}>{paragraph("&a;")}</w:document>'
    with pytest.raises(FileRefusedError, match="damaged Word document"):
        extracted(zipped({"word/document.xml": xml}))


@pytest.mark.parametrize("limit", ["MAX_XML_BYTES", "MAX_ELEMENTS"])
def test_a_file_that_unpacks_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(word, limit, 1000)
    with pytest.raises(FileRefusedError, match="too large"):
        extracted(docx("<w:p/>" * 2000))
