"""What ranking alone keeps of a failed run, when the failure is buried among errors that do not matter."""

import io
import itertools

import pytest

from llm_gateway.evidence import finding
from llm_gateway.evidence.corpus import Corpus
from llm_gateway.evidence.intent import Intent
from llm_gateway.progress import Progress

ROOM = 5000
WORDS = "cache queue index parser router socket ledger token upload window billing search tenant report".split()  # noqa: SIM905
FAILED = "##[error]Process completed with exit code 1.\n"


def many(template):
    return "".join(template.format(a=a, b=b) + "\n" for a, b in itertools.permutations(WORDS, 2))


QUIET = many("copied {a} to {b}") * 3
PASSING = many("=== RUN   Test_{a}_{b}\nERROR {a} lost {b}\n    at {a}.go:7\n--- PASS: Test_{a}_{b} (0.00s)")


def evidence(log, question="Why did this run fail?", name="ci.log"):
    corpus = Corpus()
    corpus.add(name, io.StringIO(log), Progress())
    found = finding.find(corpus, Intent.parse(question), ROOM, lambda: None, Progress())
    return [each.text.strip() for each in found.citations.evidence]


def missing(wanted, log):
    shown = evidence(log)
    return [line for line in map(str.strip, wanted.splitlines()) if line and line not in shown]


TRACES = {
    "python, chained": """\
Traceback (most recent call last):
  File "rates.py", line 9, in load
    return parse(text)
  File "rates.py", line 4, in parse
    return int(text)
ValueError: invalid literal for int() with base 10: '4,5'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "main.py", line 20, in <module>
    start()
  File "rates.py", line 11, in load
    raise Corrupt(path) from error
rates.Corrupt: rates.txt
""",
    "java": """\
Exception in thread "main" java.lang.IllegalStateException: no context
Check the keystore.
\tat acme.Tls.make(Tls.java:12)
\tat acme.Server.boot(Server.java:30)
\tat acme.Server.start(Server.java:22)
\tat acme.Main.main(Main.java:4)
Caused by: java.io.IOException: wrong password
\tat acme.Keys.open(Keys.java:8)
\t... 4 more
""",
    "go": """\
panic: assignment to entry in nil map

goroutine 1 [running]:
acme.io/op-kit/ctl.(*Set).Add(0x0, {0x8c1d40, 0x3})
\t/src/ctl/set.go:14 +0x2b
main.main()
\t/src/main.go:9 +0x9d
created by testing.(*T).Run in goroutine 1
\t/go/src/testing/testing.go:1742 +0x390
""",
    "go, race": """\
WARNING: DATA RACE
Write at 0x00c0001a2018 by goroutine 41:
  acme.io/pool.(*Pool).Resize()
      /src/pool.go:77 +0x84

Previous read at 0x00c0001a2018 by goroutine 40:
  acme.io/pool.(*Pool).Len()
      /src/pool.go:52 +0x3a
""",
    "node": """\
TypeError: Cannot read properties of undefined (reading 'id')
    at owner (/src/cart.js:8:17)
    at Array.map (<anonymous>)
    at total (/src/cart.js:21:9)
    at async main (/src/index.js:3:1) {
  code: 'E_CART'
""",
    "rust": """\
thread 'main' panicked at src/lib.rs:71:33:
assertion `left == right` failed: rounding drifted
  left: 1251
 right: 1250
stack backtrace:
   0: core::panicking::assert_failed
             at /rustc/library/core/src/panicking.rs:364:5
   1: ledger::interest
             at ./src/lib.rs:71:33
""",
    "pytest": """\
>       assert price() == {"net": 99}
E       AssertionError: assert {'net': 90} == {'net': 99}
E         Differing items:
E         {'net': 90} != {'net': 99}
E         Use -v to get more diff
""",
    "rspec": """\
  1) Invoice is overdue a day late
     Failure/Error: expect(invoice.overdue?).to eq(true)

       expected: true
            got: false

     # ./spec/invoice_spec.rb:52
""",
}


@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_a_trace_or_an_assertion_comes_back_whole(trace):
    assert not missing(trace, PASSING + QUIET + trace + QUIET + FAILED)


def test_errors_that_passing_tests_log_do_not_bury_the_failed_test():
    failure = "Failed Money.Splits [14 ms]\nExpected: 33.34\nActual: 33.33\n   at Money.Splits() in Money.cs:line 27\n"
    assert not missing(failure, PASSING + failure + PASSING * 3 + FAILED)


def test_errors_that_do_not_matter_leave_most_of_the_room_unused():
    log = PASSING + "--- FAIL: TestQuota (0.01s)\n" + FAILED + many("FATAL: {a} cannot reach {b}")
    assert sum(map(len, evidence(log))) < ROOM / 3


def test_what_a_failed_test_printed_is_found_far_from_its_verdict():
    printed = "=== RUN   TestQuota/resets\n    quota_test.go:88: Remaining() = 3, want 10\n"
    assert not missing(printed, printed + PASSING + "--- FAIL: TestQuota/resets (0.01s)\n" + PASSING + FAILED)


def test_a_finding_comes_with_the_file_it_is_listed_under():
    warnings = "  3:1  warning  Unexpected any\n" * 9
    assert "src/Pay.tsx" in evidence(f"{QUIET}\nsrc/Pay.tsx\n{warnings}  88:5  error  Bad hook\n\n{QUIET}{FAILED}")


@pytest.mark.parametrize("line", ["cmd/main.go:88:2: ineffectual assignment to ctx", "F401 [*] `os` is unused"])
def test_a_lint_finding_needs_no_word_of_failure(line):
    assert line in evidence(f"{QUIET}{line}\n{QUIET}{FAILED}")


def test_a_step_that_hangs_shows_what_it_had_started():
    waiting = "".join(f"waiting for the pod ({n}s)\n" for n in range(500))
    assert "draining node" in evidence(f"{QUIET}draining node\n{waiting}##[error]The operation was canceled.\n")


@pytest.mark.parametrize(
    ("clean_up", "end"),
    [
        ("Running after_script", "ERROR: Job failed: exit code 1"),
        ('Stage "Deploy" skipped due to earlier failure(s)', "ERROR: script returned exit code 1"),
    ],
    ids=["gitlab", "jenkins"],
)
def test_clean_up_is_not_taken_for_the_command_that_failed(clean_up, end):
    log = f"$ ./check\n{QUIET}three links are dead\n{clean_up}\n$ docker system prune\n{QUIET}{end}\n"
    assert not missing(f"$ ./check\nthree links are dead\n{end}", log)


@pytest.mark.parametrize("filler", [" ", "(", "#", "_", "a", "a.", "a:", "1", "1 ", "] ", "expected ", "assert "])
def test_long_lines_do_not_stall_the_ranking(filler):
    line = filler * (3900 // len(filler))
    log = "".join(f"FAILED {word}:\n{line}{word} error\n {line}\n" for word in WORDS * 4)
    # A pattern that backtracks would run into the test's timeout.
    assert any("FAILED" in line for line in evidence(log))


def test_source_code_is_searched_for_the_question_and_not_for_signs_of_failure():
    source = many('raise OSError("fatal: {a} failed in {b}")\nfor step in loop: pass') + "CRASHES_ALLOWED = 3\n"
    shown = evidence(source, "How is a crash loop handled?", "supervisor.py")
    assert "CRASHES_ALLOWED = 3" in shown
    assert sum("OSError" in line for line in shown) < 10
