import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.writing import content, fidelity, loops, syntax


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("a.md", "Sure! Here's the corrected text:\n\n# Title\n\nLet me know if you need more.", "# Title"),
        ("a.md", "Hier ist die Übersetzung:\n\n---\n\nHallo", "Hallo"),
        ("a.md", "```markdown\n# Title\n\n```sh\nls\n```\n```", "# Title\n\n```sh\nls\n```"),
        ("a.txt", "Certainly!\n```\nFix the parser\n```", "Fix the parser"),
        ("a.py", "This script adds.\n\n```python\nx = 1\n```\n\nIt sets x.", "x = 1"),
        ("a.json", "```json\n[1]\n```", "[1]"),
    ],
)
def test_a_wrapping_is_taken_off(name, answer, expected):
    assert content.of(answer, "The source.", name) == expected


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("a.md", "```sh\nls\n```\n\nThen:\n\n```sh\npwd\n```"),
        ("a.md", "Install it:\n\n```sh\nmake\n```"),
        ("a.py", 'HELP = """\n```\nls\n```\n"""'),
        ("a.md", "Surely this stays.\n\nAnd this."),
    ],
)
def test_content_that_looks_like_a_wrapping_stays(name, answer):
    assert content.of(answer, "The source.", name) == answer


PIECES = ["Here is the plan:", "Sure!", "Let me know if so.", "```", "```py", "\n", "\r\n", "  ", "a", "<think>", "---"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["a.md", "a.py"]))
def test_a_copy_comes_through_unchanged(text, name):
    shown = content.bare(text)
    assert content.in_place_of(text, content.of(shown, shown, name)) == text


def test_a_new_version_takes_the_old_ones_edges_line_ends_and_indentation():
    assert content.in_place_of("\r\n    a\r\n    b\r\n\r\n", "A\nB") == "\r\n    A\r\n    B\r\n\r\n"
    assert content.in_place_of("    def f():\n        pass\n", "def g():\n    pass") == "    def g():\n        pass\n"


def test_an_address_that_the_model_changed_is_put_back():
    source = "See [the guide](docs/getting_started.md) and [this](#set-up), or https://example.org/colour."
    answer = "Siehe [dies](#set-up) und [die Anleitung](docs/erste_schritte.md) oder https://example.org/farbe."
    mended = fidelity.with_links_mended(source, answer)
    assert mended == answer.replace("erste_schritte", "getting_started").replace("farbe", "colour")


@given(st.text("abc \n", min_size=1, max_size=300), st.text(max_size=200), st.integers(1, 99))
def test_a_loop_is_seen_however_the_answer_arrives(period, opening, step):
    text, watch = opening + period * (5 + 500 // len(period)), loops.Watch()
    assert any(watch.loops_with(text[start : start + step]) for start in range(0, len(text), step))


def test_rows_that_are_merely_alike_are_no_loop():
    assert not loops.Watch().loops_with(
        "".join(f'{{"id": {n}, "status": "active", "plan": "free"}},\n' for n in range(500))
    )


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.py", "x = '\\d'\n", "x = 1\ndef f(:\n"),
        ("a.JSON", "[1]", "[1,\n2,]"),
        ("a.jsonl", "1\n\n2\n", "1\nNaN\n"),
        ("a.toml", "a = 1", "a = 1\na = 2\n"),
        ("a.yml", "a: !Ref b\n---\nc: 1\n", "a: 1\n  b: 2\n"),
    ],
)
def test_a_file_that_does_not_parse_is_named_with_its_line(name, good, bad):
    assert syntax.fault(name, good) is None
    assert "line 2" in syntax.fault(name, bad)
