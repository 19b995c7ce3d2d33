import pytest

from tests.support.documents import extracted

PAGE = """<!DOCTYPE html>
<style>p { color: red }</style>
<script>track("<p>visit</p>")</script>
<h2>Opening
  hours</h2>
<p>Fish &amp; <b>chips</b>
until ten.</p>
<table><tr><td><p>Monday</p></td>
<td>closed</td></tr></table>
<pre># a comment
  {{ indented }}</pre>
<ul><li>Cash</ul>
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_text_stays_on_the_lines_of_the_file(ending):
    document = extracted(PAGE.replace("\n", ending))
    assert not document.places
    assert {number: line for number, line in enumerate(document.text.split("\n"), 1) if line} == {
        4: "## Opening hours",
        6: "Fish & chips",
        7: "until ten.",
        8: "Monday | closed",
        10: "    # a comment",
        11: "  {{ indented }}",
        12: "- Cash",
    }


def test_a_minified_page_has_paragraphs_and_true_line_numbers():
    document = extracted("<html>\n<h1>Menu</h1><p>Soup</p><p>Bread</p>")
    assert document.text == "\n# Menu\rSoup\rBread\n"


def test_a_page_that_is_laid_out_in_a_table_keeps_its_lines():
    rows = "".join(f"<p>Sentence number {number}.</p>\n" for number in range(2, 60))
    document = extracted(f"<html><table><tr><td><p>a</p><hr>b\n{rows}")
    assert document.text.split("\n")[49] == "Sentence number 50."


@pytest.mark.parametrize("tail", ['<a href="/ho', "<script>if (a > b"])
def test_a_page_that_broke_off_gives_its_text(tail):
    assert extracted(f"<html><style>p {{}}</style><p>Soup</p>{tail}").text == "Soup\n"


def test_a_page_that_is_mostly_a_program_says_so():
    assert "scripts" in extracted(f"<html><p>Game</p><script>{'move();' * 400}</script>").notes[0]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("list.html", "<ul>{% for row in rows %}<li>Row</li>{% endfor %}</ul>"),
        ("link.html", '<a href="{{ url }}">Home</a>'),
        ("app.html", '<p *ngIf="ready">Done</p>'),
        ("index.php", "<html><p>Hello</p>"),
        ("index.html", '<html><div id="app"></div><script src="main.js"></script>'),
        ("open.html", "<p>Seen</p><!-- <p>and the rest</p>"),
        ("plain.html", "No markup here."),
    ],
)
def test_source_code_is_left_as_it_is(name, source):
    assert extracted(source, name) is None
