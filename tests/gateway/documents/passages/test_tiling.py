from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.documents.passages import Kind, definitions, headings, kind_of, split

FRAGMENTS = [
    *["\n", "\n", "\n\n", "\r\n", "    ", "\t", "…", "é😀", "\ud800", "\0", "\x0c", '"', "\\", ",", ";"],
    *["{", "}", "[", "]", "(", ")", '"key": ', '{"a": [{"b": 1}]}', "word " * 90, "A sentence. " * 70, "x" * 2500],
    *["def f():\n", "class A:\n", "class B {", "void g() {", "function h() {", "end\n", "/*", "*/", "@wrap\n", "N = 1"],
    *["# Title\n", "```\n", "```sh\n", "===\n", "---\n", "| a | b |\n", "[part]\n", "key:\n", "- name: x\n"],
    *["commit abcdef12\n", "diff --git a/x b/x\n", "--- a\n+++ b\n", "@@ -1 +1 @@\n", "12:00:01 up\n", "Traceback (\n"],
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=40).map("".join)
CODE = ["py", "js", "ts", "go", "rs", "java", "c", "cpp", "cs", "rb", "php", "kt", "swift", "sh", "yml", "toml", "lua"]
FILES = [(Kind.CODE, f"a.{ending}") for ending in CODE] + [(kind, "a") for kind in Kind]
FILES += [(Kind.PROSE, f"a.{ending}") for ending in ("md", "rst", "tex")]


def assert_tiles(text, name, kind):
    passages = split(text, name, kind)
    assert "".join(text[passage.start : passage.end] for passage in passages) == text
    assert all(one.end == other.start for one, other in pairwise(passages))
    assert all(0 < passage.end - passage.start <= 2000 for passage in passages)


@pytest.mark.parametrize(("kind", "name"), FILES)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(text=TEXTS)
def test_passages_tile_any_text_and_none_is_long(kind, name, text):
    assert_tiles(text, name, kind)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(text=TEXTS)
def test_definitions_and_headings_are_on_the_lines_that_they_give(text):
    lines = text.split("\n")
    assert all(found.name in lines[found.line - 1] for found in definitions(text, "a.lua"))
    assert all(found.text in lines[found.line - 1] for found in headings(text, "a.txt"))
    assert kind_of("-", text) in Kind


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", "[" * 20_000 + "]" * 20_000),
        ("a.json", '{"a":' * 20_000),
        ("a.js", "function f() {\n" * 3000 + "}\n" * 3000),
        ("a.js", "function f(){};" * 5000),
        ("a.yml", "".join(" " * depth + "key:\n" for depth in range(1200))),
        ("a.py", "".join(" " * depth + "class A:\n" for depth in range(1200))),
    ],
    ids=range(6),
)
def test_nesting_and_minifying_meet_no_limit(name, text):
    assert_tiles(text, name, kind_of(name, text))
