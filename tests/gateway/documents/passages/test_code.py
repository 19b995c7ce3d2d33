import subprocess
import sys

import pytest

from llm_gateway.documents.passages import Kind, definitions, split

PYTHON = '''\
"""Café orders."""
import os

LIMIT = 3


# Kept for a day.
@cached(
    hours=24,
)
def price(item):
    def rounded(value):
        return value

    return rounded(item)


class Till:
    opened = False

    # Only once.
    async def open(self):
        pass

    closed = True


print(price(1))
'''


def pieces(text, name):
    return [(found.title, found.defines, text[found.start : found.end]) for found in split(text, name, Kind.CODE)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_definition_has_its_comment_and_decorators_and_a_method_its_class(newline):
    found = pieces(PYTHON.replace("\n", newline), "till.py")
    assert [(title, defines, text.splitlines()[0]) for title, defines, text in found] == [
        ((), None, '"""Café orders."""'),
        (("LIMIT",), "LIMIT", "LIMIT = 3"),
        (("price",), "price", "# Kept for a day."),
        (("Till",), "Till", "class Till:"),
        (("Till", "open"), "open", "    # Only once."),
        (("Till",), None, "    closed = True"),
        ((), None, "print(price(1))"),
    ]


def test_definitions_give_their_kind_and_the_line_of_their_name():
    assert [(found.name, found.kind, found.parents, found.line) for found in definitions(PYTHON, "till.py")] == [
        ("LIMIT", "constant", (), 4),
        ("price", "function", (), 11),
        ("Till", "class", (), 18),
        ("open", "function", ("Till",), 22),
    ]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.js", "class Till {\n  // Note\n  open = async () => {\n    ring();\n  };\n}\n"),
        ("a.js", "// Note\nTill.prototype.open = function () {\n  ring();\n};\n"),
        ("a.ts", "export class Till {\n  // Note\n  @Get({\n  })\n  open(): void {\n    ring();\n  }\n}\n"),
        ("a.go", "package a\n\n// Note\nfunc (t *Till[T]) open() {\n\tring()\n}\n"),
        ("a.rs", "impl<T> Drawer for Till<T> {\n    /// Note\n    #[inline]\n    fn open() {\n  ring();\n    }\n}\n"),
        ("a.java", "class Till {\n  /**\n   Note\n   */\n  @Override\n  public void open() {\n    ring();\n  }\n}\n"),
        ("a.cpp", "namespace shop {\n// Note\ntemplate <class T>\nint *Till<T>::open() {\n  ring();\n}\n}\n"),
        ("a.cs", "namespace Shop;\nclass Till {\n  /// Note\n  [Fact]\n  void open()\n  {\n    ring();\n  }\n}\n"),
        ("a.rb", "class Till\n  # Note\n\n  def self.open\n    ring()\n  end\nend\n"),
        ("a.php", "<?php\nclass Till {\n  /** Note */\n  public function open() {\n    ring();\n  }\n}\n"),
        ("a.kt", "class Till {\n  // Note\n  suspend fun open() {\n    ring()\n  }\n}\n"),
        ("a.swift", "extension Till {\n  /// Note\n  func open() {\n    ring()\n  }\n}\n"),
        ("a.ex", "defmodule Till do\n  # Note\n  def open(key) do\n    ring()\n  end\nend\n"),
        ("a.dart", "class Till {\n  // Note\n  Future<void> open(int key) async {\n    ring();\n  }\n}\n"),
    ],
)
def test_each_language_gives_a_method_whole_under_its_class(name, source):
    [(title, text)] = [(title, text) for title, defines, text in pieces(source, name) if defines == "open"]
    assert title == ("Till", "open")
    assert "Note" in text
    assert "ring()" in text


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.c", "#define MAX 3\nstruct a {\n int b;\n};\nstruct a c;\nstatic char *\nf(void)\n{\n}\n", "MAX a f"),
        ("a.go", "package a\nconst (\n\tRed = 1\n\tBlue = 2\n)\ntype Hue struct{}\n", "Red Blue Hue"),
        ("a.java", "class A {\n  static final int MAX = 1;\n  int count = 0;\n}\n", "A MAX"),
        ("a.js", "const fs = require('fs');\nexport const run = () => 1;\n", "run"),
        ("deploy", "#!/bin/sh\nPORT=1\nstart() {\n  N=2\n}\nstart\n", "PORT start"),
        ("a.rb", "class A\n  private def one\n  end\n  if NEW\n    def two; end\n  end\nend\n", "A one two"),
        ("a.glsl", "void main()\n{\n  if (a)\n  {\n  }\n}\n", "main"),
        ("a.sql", "CREATE TABLE IF NOT EXISTS tills (\n  id int\n);\n", "tills"),
    ],
)
def test_constants_and_types_are_definitions_and_uses_are_not(name, source, expected):
    assert [found.name for found in definitions(source, name)] == expected.split()


@pytest.mark.parametrize("damage", ["key = …", "key = (…", "key = 'open", "if if [[ :"])
def test_a_syntax_error_hides_no_other_function(damage):
    source = f"class A:\n    def one(self):\n        {damage}\n\n    def two(self):\n        pass\n\ndef three(): ...\n"
    assert [title for title, _, _ in pieces(source, "a.py")] == [("A",), ("A", "one"), ("A", "two"), ("three",)]


def test_a_run_of_lines_that_starts_inside_a_docstring_has_its_functions():
    source = '        the rest."""\n        return 1\n\n    def two(self):\n        """Two."""\n        return 2\n'
    assert [defines for _, defines, _ in pieces(source, "a.py")] == [None, "two"]


def test_a_long_function_comes_in_whole_lines_under_one_title():
    found = pieces("def long():\n" + "    step(one, another)\n" * 200, "a.py")
    assert len(found) > 2
    assert all(title == ("long",) and text.endswith("\n") for title, _, text in found)
    assert [defines for _, defines, _ in found if defines] == ["long"]


def test_functions_inside_a_wrapper_of_the_whole_file_are_found():
    source = (
        "(function () {\n" + "".join(f"  function f{n}() {{\n    var a = 1;\n  }}\n" for n in range(60)) + "})();\n"
    )
    assert [found.name for found in definitions(source, "a.js")] == [f"f{n}" for n in range(60)]


def test_a_section_of_settings_has_the_comment_above_it():
    assert pieces("a = 1\n[server]\nport = 1\n\n# Slow.\n[[jobs.nightly]]\nhour = 3\n", "a.toml")[1:] == [
        (("server",), "server", "[server]\nport = 1\n\n"),
        (("jobs.nightly",), "jobs.nightly", "# Slow.\n[[jobs.nightly]]\nhour = 3\n"),
    ]


def test_only_a_long_section_of_yaml_is_split_by_its_keys():
    steps = "    steps:\n" + "    - run: make something\n" * 30
    found = pieces(f"on:\n  push:\n    branches: [main]\njobs:\n  lint:\n{steps}  test:\n{steps}", "ci.yml")
    assert [title for title, _, _ in found] == [("on",), ("jobs",), ("jobs", "lint"), ("jobs", "test")]


def test_the_parser_is_imported_only_for_code():
    program = (
        "import sys; from llm_gateway.documents.passages import Kind, split\n"
        "for kind in set(Kind) - {Kind.CODE}: split('text', 'a', kind)\n"
        "sys.exit('ast_grep_py' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
