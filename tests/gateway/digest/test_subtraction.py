"""Of output that Claude would have seen whole, only known noise is ever missing."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.digest.subtraction import subtract
from llm_gateway.evidence.failures.noise import FORMS, Noise, matcher

EXAMPLES = [form.example for forms in FORMS.values() for form in forms]
# What shows that a tool has run, for the forms that ask for it.
SIGNATURES = (
    "[gw0] up\nRan 9 tests in 1s\n  1 passing (1s)\nℹ tests 9\n1..1\nrunning 0 tests\n[INFO] BUILD \n> Task :a X\n"
)
ABOVE = ["", "ok 1 - a", "  duration_ms: 1", "--- PASS: TestA (0.00s)", "test_a (tests.A.test_a)"]
LOOKALIKES = [
    "FATAL: quality gate not PASSED",
    "ERROR: 3 checks SKIPPED",
    "tests/a.py::test_b SKIPPED (needs a database)  [ 5%]",
    "tests/a.py ..F.   [ 20%]",
    "Downloading the model failed: connection refused",
    "Collecting payments from 4 closed accounts",
    "   Compiling took too long, so the cache is stale",
    "ok 3 - refunds # SKIP no gateway",
    "ok  \tacme.io/cart\t0.003s\tcoverage: 12.0% of statements",
    "    cart_test.go:9: rate is 0",
    "Setting up the database failed ...",
    "checking for libssl... no",
    "Skipping database migration: DATABASE_URL is not set",
    "restoring orders ... ok",
    "E   {'password': 'p%40ss'} != {'password': 'p@ss'}",
    "\x1b[31m-  'seats': 5,\x1b[0m",
    "    }",
    "tests/a.py ssss   [ 20%]",
    "tests/a.py::test_rate[eu] fell back to [0, 0] PASSED",
    "test host - latency 897 ms ... ok",
    "gcc -o gen gen.c && rm -r data",
    "> Task :app:test NO-SOURCE",
    "[INFO] Tests run: 0, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0 s -- in a.NewTest",
    "DEPRECATED (legacy_api)",
    "PASS",
    "é\u2028\0",
]


def unfolded(lines):
    """With each note about repeats written out again."""
    whole = []
    for line in lines:
        if note := re.fullmatch(r"\[The (?:(\d) lines|line) above, ([\d,]+) more times\]", line):
            whole += whole[-int(note[1] or 1) :] * int(note[2].replace(",", ""))
        else:
            whole.append(line)
    return whole


@pytest.mark.parametrize("form", [form for forms in FORMS.values() for form in forms], ids=EXAMPLES)
def test_each_form_knows_its_example_but_not_with_a_message_before_it(form):
    noise_of = matcher(f"{SIGNATURES}{form.example}\n")
    assert form.noise in {noise_of(form.example, above) for above in ABOVE}
    assert not noise_of(f"ERROR: expected no {form.example}", "")


OWN_WORDS = st.one_of(
    st.sampled_from([line for line in LOOKALIKES if line != "PASS"]),
    st.text(st.characters(exclude_characters="\n"), max_size=20).map("said: {}".format),
    st.sampled_from(EXAMPLES).map("warning: saw {}".format).filter(lambda line: not line.endswith("... ok")),
    st.sampled_from(EXAMPLES).map("{}\rERROR: disk full".format),
)
LINES = st.one_of(st.tuples(OWN_WORDS, st.just(True)), st.tuples(st.sampled_from([*EXAMPLES, ""]), st.just(False)))
RUNS = st.tuples(LINES, st.sampled_from([1, 1, 2, 9]))


@settings(max_examples=400)
@given(st.lists(RUNS, max_size=25), st.sampled_from(["", "\r"]))
def test_every_line_that_is_not_noise_stays_as_it_is_and_in_order(runs, ending):
    lines = [(line + ending, is_own) for (line, is_own), times in runs for _ in range(times)]
    # Below a unittest's name, any line that ends so is its docstring.
    own = {line for line, is_own in lines if is_own and "... ok" not in line}
    output = "".join(f"{line}\n" for line, _ in lines) + SIGNATURES
    remainder = subtract(output)
    kept = unfolded(remainder.lines)
    assert [line for line in kept if line in own] == [line for line, _ in lines if line in own]
    rest = iter(output.split("\n"))
    assert all(line in rest for line in kept)
    assert remainder.total == output.count("\n")


@pytest.mark.parametrize("line", LOOKALIKES)
def test_a_line_that_only_looks_like_noise_stays(line):
    assert line in subtract(f"{SIGNATURES}{line}\n{EXAMPLES[0]}\nend\n").lines


@pytest.mark.parametrize("line", ["  ✓ Skipped the migration", "ok 2 replicas are left", "  ...", "Cart > pay PASSED"])
def test_a_form_that_anyone_might_print_is_noise_only_beside_its_tool(line):
    assert line in subtract(f"deploying\n{line}\ndone\n").lines


def test_a_tests_own_words_stay_under_its_name():
    passed = "".join(f"=== RUN   Test{n}\n--- PASS: Test{n} (0.00s)\n" for n in range(30))
    logged = "=== RUN   TestRate\n    rate_test.go:9: fell back to 0\n"
    remainder = subtract(f"{passed}{logged}--- PASS: TestRate (0.00s)\nPASS\nok  \tacme.io/rate\t0.1s\n")
    assert remainder.lines == logged.splitlines()
    assert remainder.passed == "31 tests and 1 test suite passed"


def test_the_command_that_failed_stays_and_so_does_one_that_never_ended():
    compiled = "".join(f"cc -c part{n}.c\n" for n in range(9))
    failure = "cc -DFAST -c main.c\nmain.c:1:1: error: no\n"
    assert subtract(f"{compiled}{failure}{compiled}").text == f"{failure}cc -c part8.c"


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("a.py::test_{} ", "[gw0] [ 5%] PASSED a.py::test_{}"),
        ("=== CONT  Test{}", "--- PASS: Test{} (0.00s)"),
        ("    Start  1: t{}", " 1/9 Test  #1: t{} ....   Passed  0.01 sec"),
    ],
)
def test_a_test_that_never_ended_stays_though_others_went_on(start, end):
    lines = [form.format(n) for n in range(9) for form in (start, end) if (n, form) != (3, end)]
    assert subtract("\n".join(lines)).lines == [start.format(3)]


def test_ticks_are_noise_only_if_the_runner_has_counted_as_many():
    ticks = "".join(f"  ✓ adds {n}\n" for n in range(9)) + "Tests:       9 passed, 9 total\n"
    assert subtract(ticks).left_out == 9
    assert subtract(f"{ticks}  ✓ Dropped table orders\n").left_out == 0


def test_makes_folders_stay_where_a_message_has_a_place():
    build = "make[1]: Entering directory '/lib'\ncc    -c -o a.o a.c\n{}make[1]: Leaving directory '/lib'\n"
    assert subtract(build.format("")).lines == []
    assert subtract(build.format("a.c:1:1: warning: no\n")).left_out == 0


def test_repeats_are_counted_and_equal_lines_apart_all_stay():
    assert subtract("waiting for the lock\n" * 50).lines == ["waiting for the lock", "[The line above, 49 more times]"]
    plan = "".join(f'resource "{name}" {{\n    tags = the same for all\n}}\n' for name in "abcdef")
    assert subtract(plan).left_out == 0


def test_coloured_and_redrawn_noise_is_known():
    lines = "a.py::test_b \x1b[32mPASSED\x1b[0m\r\n(Reading database ... 5%\r(Reading database ... 9%\r\ndone\r\n"
    assert subtract(lines).lines == ["done\r"]
    assert Noise.TEST is matcher("")("a.py::test_b PASSED", "")
