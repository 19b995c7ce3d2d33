import pytest

from llm_gateway.documents.passages import Kind, kind_of


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("src/auth.login.py", Kind.CODE),
        ("logs/app.log.py", Kind.CODE),
        ("Makefile", Kind.CODE),
        ("config.yml.example", Kind.CODE),
        ("app.log.1.gz", Kind.LOG),
        ("app.LOG-20260301", Kind.LOG),
        ("app.log/notes.md", Kind.PROSE),
        ("events.jsonl.gz", Kind.JSON),
        ("a.tsv", Kind.TABLE),
        ("a.patch", Kind.DIFF),
    ],
)
def test_the_real_extension_decides(name, kind):
    assert kind_of(name, "x\n") == kind


@pytest.mark.parametrize("name", ["-", "saved.txt", "job.out"])
@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ("Tue Mar  3 09:15:02 the till was opened by the night shift\n" * 5, Kind.LOG),
        ("Compiling a v1\nCompiling b v2\nFinished\n", Kind.LOG),
        ("[1/3] Building\n[2/3] Linking\n", Kind.LOG),
        ("The ferry leaves when the tide allows, and not before.\n" * 5, Kind.PROSE),
        ("渡轮在涨潮的时候离开港口。\n" * 5, Kind.PROSE),
        ('[\n  {"id": 1},\n', Kind.JSON),
        ('{"id": 1}\n{"id": 2}\n', Kind.JSON),
        ("id,at\n" + "1,2026-03-01 09:15:02\n" * 5, Kind.TABLE),
        ("diff --git a/a b/a\n", Kind.DIFF),
        (f"commit {'a1' * 20}\nAuthor: x\n", Kind.COMMITS),
        ("abc1234 Fix\ndef5678 Add\n", Kind.COMMITS),
        ("import os\n\ndef f():\n    return 1\n", Kind.CODE),
        ("#!/bin/sh\nls\n", Kind.CODE),
        ("services:\n  web:\n    image: a\n", Kind.CODE),
        ("[server]\nport = 1\n", Kind.CODE),
    ],
)
def test_content_decides_where_the_name_says_nothing(name, start, kind):
    assert kind_of(name, start) == kind


def test_a_name_without_a_dot_is_no_extension():
    assert kind_of("scripts/patch", "#!/bin/sh\nls\n") == Kind.CODE
