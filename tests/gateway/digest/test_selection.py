"""What a selection holds, whatever tool printed the output."""

import io
import itertools
import re
import subprocess
import sys
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.digest import output
from llm_gateway.digest.secrets import SecretMask
from llm_gateway.digest.selection import Selector
from tests.gateway.evidence.test_corpus import is_quoted
from tests.gateway.evidence.test_failures import PASSING, QUIET, WORDS

ROOM = 4750
NAMES = [f"{a}_{b}" for a, b in itertools.permutations(WORDS, 2)]
TOKEN = "ghp_" + "Fake0Key" * 5


def digest(file, *, failed, max_chars, seen=""):
    return Selector(file, SecretMask(seen), max_chars).select(failed=failed, with_start=False)


def text_of(log, *, failed=True, room=ROOM, seen=""):
    return digest(io.BytesIO(log.encode()), failed=failed, max_chars=room, seen=seen).text


def shown(log, **options):
    return {int(number): text for number, text in re.findall(r"(?m)^(\d+): (.*)", text_of(log, **options))}


def counts(text):
    return sorted(map(int, re.findall(r"(?m)^\[(\d+) (?:tests failed )?like this", text)))


# Each takes a test's name, a message and the file that raised it. Some print a failure more than once.
REPORTS = {
    "pytest": (
        "tests/test_a.py::{name} FAILED [ 1%]",
        "_____ {name} _____\n\n    def {name}():\n>       run()\n\ntests/test_a.py:{n}: \n_ _ _ _ _\n\n"
        "    def run():\n>       raise Broken\nE       Broken: {message}\n\n{site}.py:7: Broken",
        "FAILED tests/test_a.py::{name} - Broken: {message}",
    ),
    "unittest": (
        "======\nERROR: {name} (tests.A.{name})\n-------\nTraceback (most recent call last):\n"
        '  File "test_a.py", line {n}, in {name}\n    run()\n  File "{site}.py", line 7, in run\n    raise Broken\n'
        "OSError: {message}\n",
    ),
    "jest": ("  ● a › {name}\n\n    Error: {message}\n\n      at run ({site}.js:7:3)\n      at a.test.js:{n}:1\n",) * 2,
    "vitest": (
        "   × a > {name} 3ms",
        " FAIL  a.test.ts > a > {name}\nError: {message}\n ❯ run {site}.ts:7:3\n ❯ a.test.ts:{n}:1\n\n⎯⎯⎯⎯[1/9]⎯\n",
    ),
    "mocha": (
        "    {n}) {name}",
        "  {n}) a\n       {name}:\n     Error: {message}\n      at run ({site}.js:7:3)\n      at a.test.js:{n}:1\n",
    ),
    "tap": ("not ok {n} - {name}\n  ---\n  error: '{message}'\n  stack: |-\n    run ({site}.js:7:3)\n  ...",),
    "go": ("=== RUN   {name}\n    {site}.go:7: {message}", "--- FAIL: {name} (0.00s)"),
    "cargo": (
        "test {name} ... FAILED",
        "---- {name} stdout ----\n\nthread '{name}' ({n}) panicked at {site}.rs:7:3:\n{message}\n",
    ),
    "googletest": (
        "[ RUN      ] A.{name}\n{site}.cc:7: Failure\n{message}\n[  FAILED  ] A.{name} (0 ms)",
        "[  FAILED  ] A.{name}",
    ),
    "maven": (
        "[ERROR] a.ATest.{name} -- Time elapsed: 0.1 s <<< ERROR!\njava.io.IOException: {message}\n"
        "\tat a.B.run({site}.java:7)\n\tat a.ATest.{name}(ATest.java:{n})\n",
        "[ERROR]   ATest.{name}:{n} » IO {message}",
    ),
    "gradle": ("ATest > {name}() FAILED\n    java.io.IOException: {message}\n        at a.B.run({site}.kt:7)\n",),
    "dotnet": (
        "  Failed A.{name} [3 ms]\n  Error Message:\n   System.IO.IOException : {message}\n  Stack Trace:\n"
        "     at A.Run() in /src/{site}.cs:line 7\n   at A.{name}() in /src/ATests.cs:line {n}",
    ),
    "rspec": (
        "  {n}) A {name}\n     Failure/Error: raise Broken\n\n     IOError:\n       {message}\n"
        "     # ./{site}.rb:7:in `run'\n     # ./spec/a_spec.rb:{n}\n",
        "rspec ./spec/a_spec.rb:{n} # A {name}",
    ),
    "minitest": ("  {n}) Error:\nATest#{name}:\nIOError: {message}\n    {site}.rb:7:in `run'\n    a_test.rb:{n}\n",),
    "phpunit": ("{n}) ATest::{name}\nRuntimeException: {message}\n\n/src/{site}.php:7\n/tests/ATest.php:{n}\n",),
    "xctest": (
        "Test Case 'A.{name}' started at 2030-01-01\n/src/{site}.swift:7: error: A.{name} : threw {message}\n"
        "Test Case 'A.{name}' failed (0.1 seconds)",
    ),
    "an unknown runner": ("[FAIL] {name}\n    {message}\n    raised in {site}.zig:7",),
}
THREE = [("the pool is closed", "pool")] * 60 + [("no rate for today", "rates")] * 39 + [("the disk is gone", "disk")]


def run_of(tool, failures):
    fields = [
        {"name": f"test_{name}", "message": message, "site": site, "n": n}
        for n, (name, (message, site)) in enumerate(zip(NAMES, failures, strict=False), 1)
    ]
    parts = ["".join(form.format(**each) + "\n" for each in fields) for form in REPORTS[tool]]
    return QUIET + "\n".join(parts) + f"\n{len(fields)} failed, 7 passed\nseed 4\ntook 2 s\n"


@pytest.mark.parametrize("tool", REPORTS)
def test_a_hundred_failures_from_three_causes_are_three_causes_with_exact_counts(tool):
    text = text_of(run_of(tool, THREE))
    assert counts(text) == [39, 60]
    for fact in ("the pool is closed", "no rate for today", "the disk is gone", "disk.", "100 failed, 7 passed"):
        assert fact in text
    assert all(NAMES[index] in text for index in (0, 1, 60, 61, 99))
    assert "Not shown" not in text
    assert len(text) < 3000


@pytest.mark.parametrize("tool", REPORTS)
def test_of_a_hundred_causes_the_rare_kind_is_shown_and_the_rest_are_counted(tool):
    failures = [(f"there is no column named {name}", name) for name in NAMES[:99]]
    failures.insert(70, ("certificate has expired", "tls"))
    text = text_of(run_of(tool, failures))
    assert "certificate has expired" in text
    stated = 1 + len(set(re.findall(r"(?m)^\d+: (?!FAILED|\[ERROR\]   ).*no column named (\w+)", text)))
    # A message that is shown only in part counts as not shown.
    assert 0 <= int(re.search(r"\[Not shown: (\d+) more causes of failure.\]$", text)[1]) - (100 - stated) <= 3
    assert stated > 10


def assertions(names):
    form = "____ test_{0} ____\n>   assert {0}({1}) == 0\nE   assert {1} == 0\n\ntest_a.py:{1}: AssertionError\n"
    return "".join(form.format(name, n) for n, name in enumerate(names, 1))


def test_a_few_assertions_that_read_alike_are_each_shown():
    text = text_of(QUIET + assertions(NAMES[:8]))
    assert all(f"assert {name}(" in text for name in NAMES[:8])


def test_many_assertions_that_read_alike_are_folded_with_every_name_and_no_claim_of_one_cause():
    text = text_of(QUIET + assertions(NAMES[:40]))
    assert "[40 tests failed like this, perhaps for different reasons: " in text
    assert all(name in text for name in NAMES[:40])


def test_a_compilers_error_is_shown_once_with_its_places_though_it_was_printed_twice():
    errors = "".join(f"{word}.c:3:9: error: no member named 'id'\n    3 | p->id;\n      |    ^~\n" for word in WORDS)
    text = text_of(f"{errors}main.c:8:1: error: expected ';'\n{errors}")
    assert counts(text) == [len(WORDS)]
    assert "queue.c:3" in text
    assert "expected ';'" in text
    assert text.count("no member") <= 2  # It is also among the last lines.


def test_tests_that_are_listed_above_one_error_all_count():
    listed = "".join(f" FAIL  a.test.ts > case {n}\n" for n in range(2000))
    assert "[2,000 tests failed like this" in text_of(f"{listed}Error: no pool\n ❯ pool.ts:7:3\n")


def test_frames_of_libraries_are_left_out():
    frames = "".join(f"    at {word} (/app/node_modules/{word}/index.js:1:1)\n" for word in WORDS)
    text = text_of(f"{QUIET}TypeError: x is null\n{frames}    at main (/app/src/main.js:4:2)\n{QUIET}")
    assert "main.js:4" in text
    assert text.count("node_modules") <= 2


def test_a_failure_with_no_sign_of_one_shows_what_stands_out():
    steady = "".join(f"checked row {n}\n" for n in range(2000))
    text = text_of(f"{steady}row 77 has two owners\n{steady}all done\n")
    assert "2001: row 77 has two owners" in text
    assert "4002: all done" in text


def test_the_line_before_a_bare_exit_status_is_shown():
    assert "schema drifted" in text_of(f"{QUIET}schema drifted\nmake: *** [check] Error 1\n{QUIET}")


def test_what_a_test_of_an_unknown_runner_printed_is_found_by_its_name():
    text = text_of(f"running quota_resets\n  3 left, not 10\n{QUIET}quota_resets: FAILED\n{QUIET}")
    assert "3 left, not 10" in text


def test_exceptions_in_the_same_wrapper_are_told_apart_by_their_root():
    form = "ATest > {0}() FAILED\n  a.StartException: no context\n    at a.B.c(B.kt:7)\n  Caused by: a.IOError: {1}\n"
    roots = ["port is taken"] * 9 + ["wrong password"] + ["port is taken"] * 9
    text = text_of("".join(form.format(*pair) for pair in zip(NAMES, roots, strict=False)))
    assert counts(text) == [18]
    assert "wrong password" in text


def test_an_exception_is_the_message_though_its_name_has_no_sign_of_failure():
    log = run_of("unittest", [("", "rows")]).replace("OSError: ", "StopIteration")
    assert "StopIteration" in text_of(log, room=450)


def test_the_users_frame_is_shown_from_a_dump_of_library_frames():
    frames = [f'  File "/env/site-packages/{name}.py", line 3 in run\n' for name in NAMES[:60]]
    frames.insert(20, '  File "/app/tally.py", line 55 in count\n')
    text = text_of(f"{QUIET}Fatal Python error: Aborted\n\nThread 7 (most recent call first):\n{''.join(frames)}")
    assert 'tally.py", line 55' in text
    assert text.count("site-packages") <= 3


def test_an_error_in_a_library_comes_with_the_users_line_that_led_to_it():
    chain = "".join(f"/usr/include/{word}.h:4:1:   required from {word}\n" for word in WORDS)
    log = f"{QUIET}cart.cpp:32:7:   required from here\n{chain}/usr/include/algo.h:9:5: error: no match\n{QUIET}"
    assert "cart.cpp:32" in text_of(log, room=500)


def test_what_nothing_explains_is_shown_though_another_failure_is_explained():
    unknown = "suite billing gave up, see below\n\n\n\nledger row 12 has two owners\nFAIL: billing\n"
    text = text_of(PASSING + unknown + PASSING + run_of("pytest", THREE[-1:]))
    assert "the disk is gone" in text
    assert "two owners" in text


def test_errors_among_passed_tests_keep_their_test_where_no_failed_test_is_recognised():
    unknown = "(!) refund_rounds_down\nsee refund.zig:41\nRangeError: below zero\n"
    text = text_of(PASSING + unknown + PASSING)
    assert "refund_rounds_down" in text
    assert "refund.zig:41" in text


def test_a_bare_value_a_few_lines_from_an_unknown_runners_verdict_is_shown():
    assert "4417" in text_of(f"{PASSING}-- it gave\n4417\n-- and not\n80\n== fee FAILED\n{PASSING}")


def test_a_warning_has_its_place_where_nothing_else_failed_the_run():
    hints = [f"In {word}.sh line 62:\ncp $1\n  ^-- quote it\n\n" for word in WORDS]
    hints.insert(9, "In pay.sh line 12:\ntotal = 5\n  ^-- invalid assignment\n\n")
    assert "pay.sh line 12" in text_of("".join(hints) + QUIET)


def test_a_rare_error_is_found_in_the_report_of_a_whole_file():
    errors = [f"  * {name}\n    RangeError: no rate\n" for name in NAMES[:90]]
    errors.insert(50, "  * odd\n    TypeError: amount is undefined\n      at pay (pay.js:19:1)\n")
    text = text_of(f"FAIL: billing\n{''.join(errors)}{QUIET}")
    assert "amount is undefined" in text
    assert "pay.js:19" in text


@pytest.mark.parametrize("odd", [lambda n: 0, lambda n: n + 7, lambda n: n * 2], ids=["zero", "offset", "double"])
@pytest.mark.parametrize(
    "form",
    [
        "____ test_{0} ____\n>   assert {0}() == {2}\nE   assert {1} == {2}\n\ntest_a.py:{2}: AssertionError\n",
        "FAILED {0}: got {1}, expected {2}\n",
        "checking {0}\ntotal: expected {2} but was {1}\n",
    ],
    ids=["a report", "one line", "no verdict"],
)
def test_the_assertion_that_breaks_the_pattern_of_its_lookalikes_is_shown(form, odd):
    failures = [form.format(name, odd(n) if n == 150 else n + 1, n) for n, name in enumerate(NAMES, 10)]
    lines = shown("".join(failures) + QUIET).values()
    assert any({str(odd(150)), "150"} <= set(re.findall(r"\d+", line)) for line in lines)


DIFFS = {
    "pytest": ("____ test_a ____\n>   assert a == b\nE   assert differs\n{}\ntest_a.py:3: AssertionError\n", "E     "),
    "unittest": ("FAIL: test_a (t.A.test_a)\n----------\nAssertionError: differs\n{}\nRan 1 test in 1s\n", ""),
    "jest": ("  ● a › b\n\n    expect(received).toEqual(expected)\n\n{}\n      at a.test.js:3:1\n", "    "),
    "go": ("--- FAIL: TestA (0.00s)\n    a_test.go:3: mismatch (-want +got):\n{}", "        "),
}


def diff_of(tool, changed):
    form, margin = DIFFS[tool]
    rows = (
        f"{margin}- row {n} old\n{margin}+ row {n} new\n" if n in changed else f"{margin}  row {n}\n"
        for n in range(500)
    )
    return QUIET + form.format("".join(rows))


@pytest.mark.parametrize("tool", DIFFS)
@pytest.mark.parametrize("changed", [range(7, 500, 13), range(500)], ids=["some", "too many"])
def test_a_diff_shows_its_changed_lines_first_and_both_sides_or_neither(tool, changed):
    text = text_of(diff_of(tool, changed))
    old, new = (list(map(int, re.findall(rf"row (\d+) {side}", text))) for side in ("old", "new"))
    assert old == new
    assert old == list(changed) or len(old) > 50


def test_long_changed_lines_are_cut_around_their_difference():
    old, new = (f"E     {mark} {'x' * 1500} {word} {'y' * 1500}\n" for mark, word in ("-a", "+b"))
    text = text_of(QUIET + DIFFS["pytest"][0].format(old + new))
    assert "x a y" in text
    assert "x b y" in text


def test_a_scripts_unified_diff_shows_every_changed_line_under_its_file():
    hunks = "".join(f"@@ -{n}0,3 +{n}0,3 @@\n same\n-rate={n}\n+rate={n}.5\n same\n" for n in range(1, 13))
    text = text_of(f"{QUIET}--- golden.txt\n+++ actual.txt\n{hunks}{QUIET}")
    assert all(f"-rate={n}\n" in text and f"+rate={n}.5" in text for n in range(1, 13))
    assert "+++ actual.txt" in text


def test_a_long_message_without_a_diff_is_whole_if_there_is_room():
    message = f"a_test.go:3: got {'x ' * 700}DIFFERS {'y ' * 700}"
    assert "DIFFERS" in text_of(f"{QUIET}--- FAIL: TestA (0.00s)\n    {message}\n", room=9000)


def test_failures_of_one_cause_that_name_different_things_are_each_shown():
    text = text_of(run_of("pytest", [(f"no key '{word}'", "pool") for word in WORDS[:8]]))
    assert all(f"no key '{word}'" in text for word in WORDS[:8])


def test_messages_that_wrap_are_whole_and_told_apart_by_their_ends():
    form = 'shop/{0}/__init__.py:1: error: Argument 1 has incompatible type\n"{1}"; expected "int"\n    f(x)\n      ^\n'
    text = text_of("".join(form.format(name, "bytes" if n == 70 else "str") for n, name in enumerate(NAMES)))
    assert '"str"; expected "int"' in text
    assert '"bytes"; expected "int"' in text
    assert f"shop/{NAMES[1]}/__init__.py:1" in text


def test_an_error_comes_with_its_notes_and_the_command_that_failed():
    warnings = "".join(f"pay.c:{n}:1: warning: unused variable\n" for n in range(1, 60))
    error = (
        "pay.c:70:3: error: too few arguments\n   70 | pay();\npay.h:4:6: note: declared here\n    4 | void pay(int);\n"
    )
    text = text_of(f"{QUIET}cc -DLEGACY -c pay.c\n{warnings}{error}{QUIET}")
    assert all(line in text for line in (*error.splitlines(), "cc -DLEGACY -c pay.c"))


@pytest.mark.parametrize(
    "line",
    ["FATAL: gate not PASSED", "ERROR: backup SKIPPED", "Downloading keys: ERROR 403", "OK so far, then FATAL: no disk",
     "set aside: ERROR in row 4", "Compiling views: error: no table", "Downloading the model failed"],
)  # fmt: skip
def test_a_harmless_word_does_not_hide_a_failure(line):
    assert line in text_of(f"{QUIET}{line}\n{QUIET}")


def test_a_secret_is_known_by_a_name_on_the_line_above():
    text = text_of(f"{QUIET}error: bad pod\n  - name: DB_PASSWORD\n    value: tr0ub4dor-77\n{QUIET}")
    assert "value: …" in text


def test_a_success_has_its_warnings_folded_and_its_summary():
    warnings = "".join(f"{word}.c:1:1: warning: unused variable '{word}'\n" for word in WORDS)
    text = text_of(f"{warnings}a.c:2:2: warning: shadowed\n{PASSING}156 passed in 2s\n{QUIET}", failed=False)
    assert counts(text) == [len(WORDS)]
    assert "shadowed" in text
    assert "156 passed in 2s" in text
    assert "ERROR" not in text


def test_of_several_suites_that_passed_the_largest_is_shown_though_the_last_is_empty():
    results = (f"test result: ok. {n} passed; 0 failed; 0 ignored; finished in 0.01s\n\n" for n in (7, 240, 3, 0))
    text = text_of("".join(PASSING + result for result in results), failed=False)
    assert "240 passed" in text


def test_a_failed_test_is_shown_even_when_the_status_was_lost():
    text = text_of(run_of("pytest", THREE[-1:]) + QUIET, failed=False)
    assert "the disk is gone" in text
    assert "1 failed, 7 passed" in text


@pytest.mark.parametrize(
    "log",
    [
        f"error: push refused for {TOKEN[:20]}\x1b[0m{TOKEN[20:]}\n",
        "error: push refused " + f"for {TOKEN} " * 9000,
        "".join(f"FAIL: push {n} with {TOKEN}\n  refused\n" for n in range(9)),
        "x\n" * 32_740 + "-----BEGIN " + "PRIVATE KEY-----\n" + f"{'Fake0Key' * 8}\n" * 20,
    ],
    ids=["split by a colour", "in a huge line", "in the names of tests", "a key across two pages"],
)
def test_no_part_of_a_secret_is_shown(log):
    text = text_of(log)
    assert "push" in text or "BEGIN" in text
    assert "0Key" not in text


PIECES = [b"\n", b"\r\n", b"\r", b"\xff", b"\0", b"\x1b[31m", "é\u2028".encode(), b"x" * 90, b"error: ", b"  ", b"E   "]
PIECES += [b"FAIL: a", b"\n___ t ___\n", b"a.c:1:2: ", b"warning: ", b"Traceback (most recent call last):\n  f\n"]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map(b"".join), st.booleans(), st.integers(0, 900))
def test_any_output_gives_lines_that_stand_where_their_numbers_say(data, failed, room):
    with mock.patch.object(output, "_PAGE", 200):
        result = digest(io.BytesIO(data), failed=failed, max_chars=room)
    lines = data.replace(b"\x1b[31m", b"").replace(b"\0", b"").decode(errors="replace").split("\n")
    assert len(result.text) <= room
    assert result.lines == data.count(b"\n") + (data[-1:] not in b"\n")
    quotes = re.findall(r"(?m)^(\d+): (.*)", result.text)
    assert result.shown == len(dict(quotes))
    assert all(is_quoted(text.replace("\ufffd", "…"), lines[int(number) - 1]) for number, text in quotes)


def test_memory_does_not_grow_with_the_output(tmp_path):
    script = (
        "import resource, sys; from llm_gateway.digest import secrets, selection\n"
        "selector = selection.Selector(open(sys.argv[1], 'rb'), secrets.SecretMask(''), 5000)\n"
        "assert 'error: the end' in selector.select(failed=True, with_start=False).text\n"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )

    def peak(copies):
        (log := tmp_path / "log").write_text((QUIET + ("x" * 3000 + "\n") * 30) * copies + "error: the end\n")
        return int(subprocess.check_output([sys.executable, "-c", script, log]))

    assert peak(400) < 1.2 * peak(40)


def test_a_digest_loads_nothing_that_is_slow_to_import():
    script = "import sys, llm_gateway.digest.selection; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"asyncio", "chardet", "httpx", "llm_gateway.evidence.search"} & set(loaded)
