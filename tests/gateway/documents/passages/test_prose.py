import textwrap

import pytest

from llm_gateway.documents.passages import Kind, headings, split


def pieces(text, name="a.md"):
    return [(found.title, text[found.start : found.end]) for found in split(text, name, Kind.PROSE)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Guide\nOne.\n## Setup ##\nTwo.\n# Index\n"),
        ("a.md", "---\ntitle: x\n# note\n---\n\nGuide\n=====\n\nSetup\n---\nTwo.\n\n---\n\n# Index\n"),
        ("a.md", "# Guide\r\n```sh\r\n# not one\r\n```\r\n## Setup\r\n~~~\r\n# nor this\r\n~~~\r\n# Index\r\n"),
        ("a.md", "end of code\n```\n# Guide\n## Setup\n```sh\n# not one\n```\n# Index\n"),
        ("a.rst", "=====\nGuide\n=====\n\nSetup\n~~~~~\n\n# not one\n\n=====\nIndex\n=====\n"),
        ("a.txt", " = Guide = \n One.\n = = Setup = = \n Two.\n = Index = \n"),
        ("a.tex", "\\section{Guide}\n\\subsection{Setup}\n\\section*{Index}\n"),
    ],
)
def test_headings_are_found_in_each_markup_and_not_in_code(name, text):
    found = headings(text, name)
    assert [heading.text for heading in found] == ["Guide", "Setup", "Index"]
    assert found[0].level == found[2].level == found[1].level - 1


def test_plain_text_has_the_headings_that_stand_alone():
    text = "TERMS\n\nSome words.\n\n2.1 Late payment\n\n1. Pay now.\n\nMore.\n"
    assert [(found.text, found.line) for found in headings(text, "a.txt")] == [("TERMS", 1), ("2.1 Late payment", 5)]


def test_short_paragraphs_are_joined_but_not_across_a_heading():
    assert pieces("# Guide\n\n## Setup\n\nOne.\n\nTwo.\n\n## Use\n\nThree.\n") == [
        (("Guide", "Setup"), "# Guide\n\n## Setup\n\nOne.\n\nTwo.\n\n"),
        (("Guide", "Use"), "## Use\n\nThree.\n"),
    ]


SENTENCE = "The ferry leaves at 9.30 when the tide allows it to. "


@pytest.mark.parametrize(
    "text", [SENTENCE * 40, textwrap.fill(SENTENCE * 40), SENTENCE.lower() * 40, "渡轮在涨潮的时候离开港口。" * 200]
)
def test_a_long_paragraph_is_cut_between_sentences(text):
    assert all(250 < len(piece) < 750 and piece.rstrip().endswith(("to.", "。")) for _, piece in pieces(text))


def test_a_long_line_is_a_paragraph():
    line = SENTENCE * 7 + "\n"
    assert [piece for _, piece in pieces(line * 3)] == [line] * 3


@pytest.mark.parametrize("block", ["```py\n" + "one()\n\ntwo()\n" * 90 + "```\n", "| Port. | Ferry. |\n" * 70])
def test_fenced_code_and_tables_stay_whole(block):
    assert any(block in piece for _, piece in pieces(f"{SENTENCE * 8}\n\n{block}\n{SENTENCE * 8}"))
