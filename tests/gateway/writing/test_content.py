import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.writing import content, fidelity, loops, syntax, wrapping


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("a.md", "Sure! Here's the corrected text:\n\n# Title\n\nLet me know if you need more.", "# Title"),
        ("a.md", "Hier ist die Übersetzung:\n\n---\n\nHallo", "Hallo"),
        ("a.md", "```markdown\n# Title\n\n```sh\nls\n```\n```", "# Title\n\n```sh\nls\n```"),
        ("a.txt", "Certainly!\n```\nFix the parser\n```", "Fix the parser"),
        ("a.py", "This script adds.\n\n```python\nx = 1\n```\n\nIt sets x.", "x = 1"),
        ("a.json", "```json\n[1]\n```", "[1]"),
        ("a.json", "~~~json\n[1]\n~~~\n", "[1]"),
        ("a.json", "```json\n[1]", "[1]"),
        ("a.py", '```python title="a.py"\nx = 1\n```', "x = 1"),
        ("a.py", '```python\nHELP = """\n```\nls\n```\n"""\n```', 'HELP = """\n```\nls\n```\n"""'),
        ("a.md", "```\n# Title\n\n```sh\nls\n```\n```", "# Title\n\n```sh\nls\n```"),
        ("a.md", "````md\n```\nls\n```\n````", "```\nls\n```"),
        ("a.md", "Here you go:\n\n```markdown\n# Title\n```\n\nThis version is shorter.", "# Title"),
        ("a.md", "Sure, I can help with that! Here is the translation.\n\nHallo", "Hallo"),
        ("a.md", "**Corrected text:**\n\nHello\n\nLet me know if you want changes.", "Hello"),
        ("a.md", "好的，以下是翻译：\n\n你好", "你好"),
        ("a.md", "Here is the post:\n\n---\ntitle: A\n---\nText", "---\ntitle: A\n---\nText"),
    ],
)
def test_a_wrapping_is_taken_off(name, answer, expected):
    assert wrapping.off_new(answer, "The source.", name) == expected


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("a.md", "```sh\nls\n```\n\nThen:\n\n```sh\npwd\n```"),
        ("a.md", "Install it:\n\n```sh\nmake\n```"),
        ("a.py", 'HELP = """\n```\nls\n```\n"""'),
        ("a.md", "Surely this stays.\n\nAnd this."),
        ("a.txt", "Dear team,\n\nWe moved it.\n\nLet me know if Monday suits you."),
        ("a.md", "```sh\nmake\n```\n\nThat builds it."),
    ],
)
def test_content_that_looks_like_a_wrapping_stays(name, answer):
    assert wrapping.off_new(answer, "The source.", name) == answer


def test_a_fence_comes_off_though_the_material_has_code_of_its_own():
    assert wrapping.off_new("```python\nx = 1\n```", "Run:\n\n```sh\nls\n```", "a.py") == "x = 1"


@pytest.mark.parametrize(
    ("source", "version"),
    [
        ("手順は次の通りです。\n\n開く。", "Here are the steps:\n\nOpen it."),
        ("Here are teh steps\n- open", "Here are the steps:\n- open"),
        ("Es geht.\n\nSag Bescheid, falls du Hilfe\nbrauchst.", "It works.\n\nLet me know if you need help."),
        ("Ja, gut.\n\nEr ging.", "Of course.\n\nHe left."),
        ("Führe dies aus:", "Run this:"),
        ("Voici la liste :\n\n- un", "Here is the list:\n\n- one"),
    ],
)
@pytest.mark.parametrize("form", ["{}", "Sure! Here is the text:\n\n```markdown\n{}\n```\n\nHope this helps!\n"])
def test_a_new_version_loses_its_wrapping_and_none_of_its_own_lines(source, version, form):
    assert wrapping.off_version(form.format(version), source, "a.md") == version


@pytest.mark.parametrize(
    ("aim", "source", "answer"),
    [
        (fidelity.Aim(), "See https://example.org/a and run it.", "请参阅https://example.org/a，然后运行。"),
        (fidelity.Aim(), "|https://example.org|red|", "|https://example.org|rot|"),
        (fidelity.Aim(is_code=True), "handlers[kind](e)", "handlers[kind](event)"),
        (fidelity.Aim("Move links from old.test to new.test."), "[a](//old.test/a)", "[a](//new.test/a)"),
    ],
)
def test_mending_links_undoes_no_wanted_change(aim, source, answer):
    assert aim.with_links_mended(source, answer) == answer


def test_labels_footnotes_and_attributes_are_addresses_too():
    form = 'The [{}][{}][^{}] <img src="{}.png">'
    source, answer = form.format("guide", "guide", "note", "cat"), form.format("Hilfe", "Hilfe", "Notiz", "Katze")
    assert fidelity.Aim().with_links_mended(source, answer) == form.format("Hilfe", "guide", "note", "cat")


def test_a_translation_into_a_script_of_fewer_bytes_is_no_summary():
    assert not fidelity.Pattern.of([("यह एक लंबा वाक्य है।", "This is a long line.")], fidelity.Aim()).is_summary


PIECES = ["Here is the plan:", "Sure!", "Let me know if so.", "```", "```py", "\n", "\r\n", "  ", "a", "<think>", "---"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["a.md", "a.py"]))
def test_a_copy_comes_through_unchanged(text, name):
    shown = content.bare(text)
    assert content.in_place_of(text, wrapping.off_version(shown, shown, name)) == text


def test_a_new_version_takes_the_old_ones_edges_line_ends_and_indentation():
    assert content.in_place_of("\r\n    a\r\n    b\r\n\r\n", "A\nB") == "\r\n    A\r\n    B\r\n\r\n"
    assert content.in_place_of("    def f():\n        pass\n", "def g():\n    pass") == "    def g():\n        pass\n"


def test_an_address_that_the_model_changed_is_put_back():
    source = "See [the guide](docs/getting_started.md) and [this](#set-up), or https://example.org/colour."
    answer = "Siehe [dies](#set-up) und [die Anleitung](docs/erste_schritte.md) oder https://example.org/farbe."
    mended = fidelity.Aim().with_links_mended(source, answer)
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
