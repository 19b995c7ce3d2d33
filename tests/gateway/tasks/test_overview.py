"""The overview of each kind of file. No engine is there to run a model."""

import io
import json
import re

import openpyxl
import pytest

from llm_gateway.errors import GatewayError, UsageError
from llm_gateway.files.guard import Guard
from llm_gateway.progress import Progress
from llm_gateway.tasks.overview import overview
from llm_gateway.tasks.stats import stats

ADDRESSES = ["203.0.113.9"] * 41 + ["198.51.100.4"] * 3
LOG = "".join(
    f"Mar  4 05:{n // 60:02}:{n % 60:02} web1 sshd[{n}]: "
    + (f"Failed password for root from {ADDRESSES[n]}" if n < 44 else "Accepted password for root from 192.0.2.1")
    + f" port {40000 + n}\n"
    for n in range(900)
)
PADDING = "".join(f"    x = {n}\n" for n in range(200))
DIFF = """\
diff --git a/shop/cart.py b/shop/cart.py
--- a/shop/cart.py
+++ b/shop/cart.py
@@ -10,3 +10,3 @@ def total(items):
     tax = 0
-    return sum(items)
+    return sum(items) + tax
     # end
diff --git a/old.sql b/old.sql
deleted file mode 100644
--- a/old.sql
+++ /dev/null
@@ -1,2 +0,0 @@
--- a comment
-select 1;
"""


async def text_of(world, *paths, max_chars=6000, stdin=None):
    return (await overview(world.window(), paths, max_chars, Guard(world.work), Progress(), stdin)).text


async def test_a_log_gives_its_span_and_the_address_that_fails_most(world):
    world.write("auth.log", LOG)
    text = await text_of(world, "auth.log")
    assert "Time: Mar  4 05:00:00 (line 1) to Mar  4 05:14:59 (line 900)" in text
    assert "44× line 1: web1 sshd[<0 to 43>]: Failed password for root from <1> port <40000 to 40043>" in text
    assert 'Error lines by IP address: "203.0.113.9" 41×, "198.51.100.4" 3×\n' in text


async def test_the_rarest_error_is_shown_beside_more_common_ones_than_fit(world):
    common = [f"ERROR {'step ' * n}went wrong\n" for n in range(1, 60)] * 5
    world.write("a.log", "".join([*common, "ERROR the moon is missing\n", *common]))
    text = await text_of(world, "a.log", max_chars=1000)
    assert "1× line 296: ERROR the moon is missing" in text
    assert f"[Not shown: {60 - text.count('× line')} error patterns]" in text


async def test_json_lines_with_levels_are_a_log(world):
    records = [{"ts": 1930366800 + n, "level": "error" if n == 5 else "info", "msg": "sync"} for n in range(61)]
    world.write("app.jsonl", "".join(json.dumps(each) + "\n" for each in records))
    text = await text_of(world, "app.jsonl")
    assert "2031-03-04 05:00:00 UTC (line 1) to 2031-03-04 05:01:00 UTC (line 61)" in text
    assert "Errors: 1 line, 1 pattern\n  1× line 6:" in text


async def test_long_and_redrawn_lines_count_once(world):
    world.write("a.log", "INFO " + "blob " * 40_000 + "\nget 1%\rget 99%\nERROR at the end\n")
    text = await text_of(world, "a.log")
    assert "1× line 3: ERROR at the end" in text
    assert "Other lines: 2 lines" in text


async def test_definitions_come_most_used_first_and_tests_and_copies_last(world):
    source = f"def seldom():\n{PADDING}\ndef often():\n    pass\n"
    world.write("shop/cart.py", source)
    world.write("backup/cart.py", source)
    world.write("main.py", "from shop.cart import often\n\ndef main():\n    often(often())\n")
    world.write("tests/test_cart.py", f"def test_it():\n{PADDING * 3}")
    text = await text_of(world, ".")
    assert re.findall(r"(?m)^# (\S+):", text) == ["shop/cart.py", "main.py", "tests/test_cart.py"]
    assert "203: function often\n  1: function seldom" in text
    assert "[Left out: 1 duplicate file]" in text


async def test_a_document_keeps_its_outer_headings_when_not_all_fit(world):
    parts = "".join(f"## Part {n}\n\n" + "### Detail\n\nWords.\n\n" * 20 for n in range(5))
    world.write("guide.md", f"# Guide\n\n{parts}")
    text = await text_of(world, "guide.md", max_chars=500)
    assert re.findall(r"line (\d+): ## Part", text) == ["3", "85", "167", "249", "331"]


async def test_a_short_text_comes_back_whole(world):
    world.write("note.md", "# A\n\nBuy milk.\n\n# B\n")
    assert "Buy milk." in await text_of(world, "note.md")


async def test_a_git_log_gives_commits_files_and_changed_definitions(world):
    log = f"commit {'ab' * 20}\nAuthor: A <a@example.com>\nDate:   Tue Mar 4 05:06:07 2031\n\n    Add tax\n\n{DIFF}"
    text = await text_of(world, "-", stdin=io.BytesIO(log.encode()))
    assert "1 commit, 2 files changed, +1 -3" in text
    assert "line 1: ababababab Add tax" in text
    assert "+1 -1 shop/cart.py\n    in total\n" in text
    assert "+0 -2 old.sql (deleted)" in text


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl", "a.xlsx", "-"])
async def test_fields_are_counted_and_a_secret_one_is_masked(world, name):
    rows = [{"id": f"u{n}", "plan": "pro" if n % 4 else "free", "password": f"fake{n}"} for n in range(40)]
    grid = [list(rows[0]), *(list(row.values()) for row in rows)]
    lines = {".csv": map(",".join, grid), "jsonl": map(json.dumps, rows)}
    content = "\n".join(next((each for end, each in lines.items() if name.endswith(end)), [json.dumps(rows)]))
    path = world.write(name, content)
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in grid:
            book.active.append(row)
        book.save(path)
    text = await text_of(world, name, stdin=io.BytesIO(content.encode()))
    assert "40 rows, 3 fields" in text
    assert 'plan: "pro" 30×, "free" 10×' in text
    assert "fake" not in text


async def test_json_that_is_no_table_has_its_fields_and_keeps_its_secrets(world):
    token = "ghp_" + "Fake0" * 7 + "x"
    env = [{"name": "DB_PASSWORD", "value": "fakeone"}]
    world.write("a.json", json.dumps({"env": env, "hosts": [{"note": f"use {token}"}], "secret": {"v": "faketwo"}}))
    text = await text_of(world, "a.json")
    assert 'env[].name: "DB_PASSWORD"' in text
    assert "hosts[].note" in text
    assert "fake" not in text.lower()


async def test_broken_json_says_so(world):
    world.write("a.json", '{\n"a": [1,\n}')
    assert "not valid JSON in line 3" in await text_of(world, "a.json")


@pytest.mark.parametrize("max_chars", [500, 777, 1500, 4000, 48_000])
async def test_the_result_fits_and_no_text_passes_for_a_note(world, max_chars):
    forged = "[Not shown: forged]"
    world.write("a.log", LOG + f"{forged}\nERROR x\u2028{forged}\n")
    world.write(f"b\n{forged}.csv", f'id,{forged}\n1,"x\n{forged}"\n2,y\n')
    world.write("c.md", f"{forged}\n\n" * 300)
    world.write("d.diff", DIFF)
    for n in range(40):
        world.write(f"src/m{n}.py", f"def f{n}():\n{PADDING}")
    text = await text_of(world, ".", max_chars=max_chars)
    assert len(text) <= max_chars
    assert not [line for line in text.splitlines() if line.lstrip().startswith(forged)]
    left_out = re.search(r"(?m)^\[Left out: (\d+) file", text)
    assert len(re.findall(r"(?m)^# ", text)) + int(left_out[1] if left_out else 0) == 44


async def test_the_guard_and_the_limits_apply(world):
    world.write(".env", "A=1\n")
    with pytest.raises(GatewayError, match="secret"):
        await text_of(world, ".env")
    with pytest.raises(UsageError, match="max_chars"):
        await text_of(world, ".", max_chars=10)


async def test_the_command_prints_json_and_is_entered_in_the_ledger(world):
    world.write("auth.log", LOG)
    result = json.loads(world.cli("overview", "auth.log", "--json").stdout)
    assert result["text"].endswith(f"id {result['request_id']}]")
    assert (await stats(world.window())).tools["read"].by_person == 1


@pytest.mark.parametrize("separator", ",;\t")
async def test_a_piped_table_is_read_as_one(world, separator):
    table = "user,password\nada,fakeone\nbo,faketwo\n".replace(",", separator)
    text = await text_of(world, "-", stdin=io.BytesIO(table.encode()))
    assert "2 rows, 2 fields" in text
    assert "fake" not in text
