from llm_gateway.documents.passages import Kind, split

HUNKS = "@@ -1 +1 @@\n-a\n+b\n@@ -9,2 +9,2 @@ def f():\n--- a comment\n+++ another\n commit 1234567\n"


def pieces(text, kind):
    return [(found.title, text[found.start : found.end]) for found in split(text, "-", kind)]


def test_a_message_goes_with_its_own_hash_and_a_hunk_with_its_file():
    first = f"commit {'a' * 40} (HEAD)\nAuthor: x\n\n    Fix the till\n\n    commit 7654321 broke it.\n\n"
    header = "diff --git a/my till.py b/my till.py\nindex 1..2\n--- a/my till.py\n+++ b/my till.py\n"
    second = f"commit {'b' * 40}\nAuthor: x\n\n    Add a till\n"
    found = pieces(first + header + HUNKS + second, Kind.COMMITS)
    fix = "aaaaaaaaaaaa Fix the till"
    assert found[:2] == [((fix,), first), ((fix, "my till.py"), header + "@@ -1 +1 @@\n-a\n+b\n")]
    assert found[2][0] == (fix, "my till.py")
    assert found[3:] == [(("bbbbbbbbbbbb Add a till",), second)]


def test_a_diff_without_git_names_its_files():
    text = f"--- old/a.c\t2026-01-01\n+++ new/a.c\t2026-01-02\n{HUNKS}--- a/gone.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"
    assert [title for title, _ in pieces(text, Kind.DIFF)] == [("new/a.c",), ("new/a.c",), ("gone.c",)]


def test_one_line_commits_are_one_passage_each():
    assert [title for title, _ in pieces("abc1234 Fix\n* def5678 Add\n", Kind.COMMITS)] == [("abc1234",), ("def5678",)]
