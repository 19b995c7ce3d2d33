import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.writing.parts import Part, divide

SENTENCE = "The quick brown fox jumps over the lazy dog near the river. "
TABLE = "| Name | Value |\n|---|---|\n" + "".join(f"| row {n} | {SENTENCE}|\n" for n in range(40))
FENCE = "```sh\n# no heading\n\necho one\n```\n"
BLOCKS = [
    "# Title\n",
    "## Part\n",
    "\n",
    "\r\n",
    SENTENCE * 3 + "\n",
    SENTENCE * 40,
    TABLE,
    FENCE,
    "```\n",
    "[a]: /b\n",
]
BLOCKS += ["def f(x):\n    return x\n", "class A:\n", "    def g(self):\n        pass\n", "   ", "é😀"]


def texts(name, text, size=1500, most=8000):
    return [part.text for part in divide(Part(name, 1, text), size, most, copies_code=True)]


@given(
    st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=25).map("".join),
    st.sampled_from(["a.md", "a.py", "a.txt", "a.json", "a.log", "a.csv", "a.diff"]),
    st.integers(50, 3000),
)
def test_the_parts_are_the_text_and_know_their_lines(text, name, size):
    parts = divide(Part(name, 1, text), size, 3000, copies_code=True)
    assert "".join(part.text for part in parts) == text
    assert all(len(part.text) <= 3000 or part.is_copied for part in parts)
    for index, part in enumerate(parts):
        assert part.line == 1 + sum(each.text.count("\n") for each in parts[:index])


def test_a_document_is_cut_at_its_headings():
    sections = [f"## Section {n}\n\n{SENTENCE * 8}\n\n{SENTENCE * 8}\n\n" for n in range(5)]
    assert texts("a.md", "".join(sections)) == sections


def test_a_table_stays_whole_unless_it_cannot_fit():
    text = f"{SENTENCE * 20}\n\n{TABLE}\n{SENTENCE * 20}\n"
    assert any(TABLE in part for part in texts("a.md", text))
    assert all(part.endswith("\n") for part in texts("a.md", TABLE, most=2000))


def test_code_blocks_and_link_definitions_are_not_for_the_model():
    text = f"Run this:\n\n{FENCE}\nSee [it][a].\n\n[a]: https://example.org/a 'A'\n"
    parts = divide(Part("a.md", 1, text), 1500, 8000, copies_code=True)
    assert [part.text.strip() for part in parts if not part.is_copied] == ["Run this:", "See [it][a]."]


@pytest.mark.parametrize(
    "block",
    [
        "- ```sh\n  hidden\n\n  hidden\n  ```",
        "1. Shown\n\n    ~~~\n    hidden\n    ~~~",
        "> ```\n> hidden\n> ```",
        "````\n```sh\nhidden\n```\nhidden\n````",
        "```\n```sh\nhidden\n```",
        "    hidden\n\n    hidden",
        "<pre>\nhidden\n\nhidden\n</pre>",
        "<details><summary>Shown</summary>\n```\nhidden\n\nhidden\n```\n</details>",
        "!!! note\n    Shown\n\n    Shown\n\n    ```\n    hidden\n    ```",
        '=== "Shown"\n\n    Shown',
        "<div>\n\n    Shown\n\n</div>",
        "- Shown\n\n    Shown",
        "[Ann]: Shown",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_model_sees_all_prose_and_no_code_however_it_is_set(block, ending):
    text = f"---\ntitle: hidden\n---\nShown\n\n{block}\n\nShown\n\n```\nhidden\n```\n".replace("\n", ending)
    seen = "".join(
        part.text for part in divide(Part("a.md", 1, text), 1500, 8000, copies_code=True) if not part.is_copied
    )
    assert (seen.count("Shown"), seen.count("hidden")) == (text.count("Shown"), 0)


def test_source_is_cut_between_definitions_and_a_long_one_stays_whole():
    functions = [
        f"def f{n}(x):\n" + "    x += 1\n\n" * size + "    return x\n\n\n" for n, size in enumerate([80, 300, 80])
    ]
    assert texts("a.py", "".join(functions)) == functions
