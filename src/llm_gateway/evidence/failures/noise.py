"""The lines that are known to say nothing: passed tests and progress, each as a whole line in its tool's own form.

A digest takes these out of output that Claude would have seen whole. So a pattern must leave no room for a message.
"""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple


class Noise(Enum):
    TEST = auto()
    """A test has passed."""
    SUITE = auto()
    """All the tests of a file or a package have."""
    PROGRESS = auto()
    START = auto()
    """Progress that says whose words come next, if any do."""
    TEST_START = auto()
    """The same, and it ends with the name of a test that may run beside others."""


class Form(NamedTuple):
    noise: Noise
    pattern: str
    example: str
    beside: str = ""
    """Where anyone might print such a line: a pattern that shows, elsewhere in the output, that the tool has run."""
    below: str = ""
    """A pattern for the line above."""
    counted_by: str = ""
    """Where even a test might print such a line: a pattern for the tool's own count, which they must add up to."""


TEST, SUITE, PROGRESS, START, TEST_START = Noise

_LONGEST = 4000
_TEST_ID = r"[^\s:]++::[\w:.-]++(?:\[(?:[^\]]|\](?! ))*\])?"
_PERCENT = r"\[ *\d+(?:%|/\d+)\]"
_UNITTEST_ID = r"test\w*+ \(\w++\.[\w.]++\)"
_SECONDS = r"[\d.]+ ?m?s"
_SIZE = r"[\d.]+ ?(?:[kKMG]i?B|B|bytes)"
_COMPILER = r"(?:ccache |libtool: \w+: +)?(?:[\w./-]*[/-])?(?:g?cc|[gc]\+\+|clang(?:\+\+)?|gfortran|nvcc)(?:-\d+)?"
_TESTS_IN_A_FILE = rf"\(\d+ tests?\)(?: {_SECONDS})?"
_JS_PASSED = r"^(?:Tests: .*?| ++Tests .*?| ++)\b(\d{1,9}) pass(?:ed|ing)\b"
_NO_PLACES = r"\A(?!(?s:.*)\d: )"  # A place in a message starts from the folder that make is in.
_TAP = r"^ *+1\.\.\d+$"
_TAP_OK = r" *+ok \d++(?!.*(?i:# *(?:skip|todo)))"
_TAP_DETAIL = r" ++(?:duration_ms: [\d.]+|type: '(?:test|suite)')"

FORMS = {
    "pytest": (
        Form(TEST, rf"{_TEST_ID}(?: <- \S+)? PASSED(?: +{_PERCENT})?", "tests/a.py::test_b[error] PASSED  [ 5%]"),
        Form(TEST, rf"\[gw\d+\] {_PERCENT} PASSED {_TEST_ID}", "[gw0] [  5%] PASSED a.py::test_b"),
        Form(PROGRESS, rf"PASSED {_TEST_ID}", "PASSED a.py::test_b"),
        Form(TEST_START, _TEST_ID, "a.py::test_b", beside=r"^\[gw\d+\] "),
        Form(PROGRESS, rf"(?:\S+\.py )?[sx]*+\.[.sx]*+ +{_PERCENT}", "tests/a.py ..s.   [ 20%]"),
    ),
    "unittest": (
        Form(TEST, rf"{_UNITTEST_ID} \.\.\. ok", "test_a (tests.Cart.test_a) ... ok"),
        Form(START, _UNITTEST_ID, "test_a (tests.Cart.test_a)", beside=r"^Ran \d+ tests? in "),
    ),
    "pip and uv": (
        Form(START, r"Collecting [\w.\[\],-]++(?:[<>=!~][\w.*,<>=!~]++)?(?: \(from .*\))?", "Collecting six>=1.5"),
        Form(
            START,
            rf" *+(?:Downloading|Using cached) \S+\.(?:whl|metadata|gz|zip) \({_SIZE}\)",
            "  Downloading six-1.17.0-py3-none-any.whl (11 kB)",
        ),
        Form(PROGRESS, r" [━╸╺ ]++[\d.]+/[\d.]+ \w+ .*\d:\d\d:\d\d", "  ━━━━ 1.3/1.3 MB 6.9 MB/s eta 0:00:00"),
        Form(PROGRESS, r"Requirement already satisfied: \S+ in .*\)", "Requirement already satisfied: a in /lib (1.0)"),
        Form(PROGRESS, r"Installing collected packages: [\w., -]+", "Installing collected packages: six, idna"),
        Form(PROGRESS, rf"Downloading [\w.-]+ \({_SIZE}\)", "Downloading numpy (15.9MiB)"),
    ),
    "Jest, Vitest, Mocha, Playwright and node:test": (
        Form(SUITE, rf" ?PASS +(?:\S+ +)?\S+\.[cm]?[jt]sx?(?: \({_SECONDS}\))?", "PASS src/cart.test.js (5.2 s)"),
        Form(SUITE, rf" ✓ (?:\S+ )?\S+ +{_TESTS_IN_A_FILE}", " ✓ src/cart.test.ts (12 tests) 9ms"),
        Form(TEST, rf" *+✔ .* \({_SECONDS}\)", "✔ reports an error (1.5ms)", beside=r"^ℹ tests \d"),
        Form(TEST, rf" ++[✓✔√] (?!.*{_TESTS_IN_A_FILE}$).*", "  ✓ reports an error", counted_by=_JS_PASSED),
    ),
    "TAP": (
        Form(TEST, f"{_TAP_OK}(?: - .*)?", "ok 4 - reports an error", beside=_TAP),
        Form(TEST, f"{_TAP_OK} [^-].*", "ok 1 reports an error", counted_by=r"^1\.\.(\d{1,9})$"),
        Form(START, r" *+# Subtest: .*", "# Subtest: reports an error", beside=_TAP),
        Form(PROGRESS, r" ++---", "  ---", below=f"{_TAP_OK}.*"),
        Form(PROGRESS, _TAP_DETAIL, "  duration_ms: 1.25", beside=_TAP),
        Form(PROGRESS, r" ++\.\.\.", "  ...", below=_TAP_DETAIL),
    ),
    "npm and pnpm": (
        Form(PROGRESS, r"npm http fetch GET (?:200|304) \S+ \d+ms(?: \([\w ]+\))?", "npm http fetch GET 200 /a 9ms"),
        Form(PROGRESS, r"Progress: resolved \d+(?:, \w+ \d+)+(?:, done)?", "Progress: resolved 9, reused 0, added 3"),
    ),
    "Go": (
        Form(TEST, rf" *+--- PASS: \S+ \({_SECONDS}\)", "--- PASS: TestCart/error (0.00s)"),
        Form(SUITE, rf"ok +\t\S+\t(?:{_SECONDS}|\(cached\))", "ok  \tacme.io/cart\t0.003s"),
        Form(TEST_START, r"=== (?:RUN|CONT|PAUSE|NAME) +\S+", "=== RUN   TestCart/error"),
        Form(PROGRESS, r"PASS", "PASS", below=r" *+--- (?:PASS|SKIP): .*"),
        Form(PROGRESS, r"\? +\t\S+\t\[no test files\]", "?   \tacme.io/cmd\t[no test files]"),
        Form(PROGRESS, r"go: downloading \S+ v\S+", "go: downloading acme.io/errors v0.9.1"),
    ),
    "Cargo": (
        Form(
            TEST,
            r"test \S+(?: - should panic| - .*\(line \d+\)(?: - [a-z ]+)?)? \.\.\. ok",
            "test cart::reports_error ... ok",
            beside=r"^running \d+ tests?$",
        ),
        Form(
            START, r" ++(?:Running (?:unittests )?\S+ \(\S+\)|Doc-tests \S+)|running [1-9]\d* tests?", "running 9 tests"
        ),
        Form(TEST, r" ++PASS \[ *[\d.]+s\] (?:\( *\d+/\d+\) )?\S+ \S+", "        PASS [   0.004s] shop cart::adds"),
        Form(
            START,
            r" ++(?:Compiling|Checking|Downloaded|Documenting|Fresh) [\w-]+ v\d\S*(?: \(.*\))?",
            "   Compiling quick-error v2.0.1",
        ),
    ),
    "make, CMake, Ninja and Meson": (
        Form(START, rf"{_COMPILER} +(?=-|\S+ +-)(?=(?:.* )?-[co] )[^;&|<>]*", "gcc -Wall -Werror -c cart.c"),
        Form(START, r"  (?:CC|CXX|LD|CCLD|CXXLD|AR|AS)(?: \[M\])?  +\S+", "  CC       cart.o"),
        Form(START, r"(?:ar -?[crsuD]+|ranlib) \S+\.a(?: +\S+\.o)*|g?make -C \S+(?: all)?", "ar rcs libcart.a cart.o"),
        Form(
            PROGRESS,
            r"g?make(?:\[\d+\])?: (?:Entering|Leaving) directory ['`].*'",
            "make[1]: Leaving directory '/src/lib'",
            beside=_NO_PLACES,
        ),
        Form(
            START,
            rf"{_PERCENT} (?:(?:Building|Compiling) \S+ object|Linking [\w+ ]+|Built target) \S+",
            "[ 10%] Building C object CMakeFiles/shop.dir/error.c.o",
        ),
        Form(
            PROGRESS,
            r"-- (?:Detecting \w+ compile[\w ]+(?: - done)?"
            r"|(?:Looking for|Performing Test) \S+(?: - (?:found|Success))?"
            r"|Check for working \w+ compiler: \S+(?: - \w+)?|Up-to-date: \S+)",
            "-- Looking for error.h - found",
        ),
        Form(PROGRESS, r"checking (?:for|whether|if|that) .*\.\.\. (?:\(cached\) )?yes", "checking for error.h... yes"),
    ),
    "CTest, GoogleTest and Meson's tests": (
        Form(
            TEST, r" *+\d+/\d+ Test +#\d+: .*\.  +Passed +[\d.]+ sec", " 1/24 Test  #1: cart .....   Passed  0.01 sec"
        ),
        Form(TEST_START, r" ++Start +\d+: .*", "    Start  1: cart"),
        Form(TEST, r"\[ {7}OK \] \S+ \(\d+ ms\)", "[       OK ] Cart.Adds (0 ms)"),
        Form(TEST_START, r"\[ RUN {6}\] \S+", "[ RUN      ] Cart.Adds"),
        Form(PROGRESS, r"\[-{10}\] \d+ tests? from \S+(?: \(\d+ ms total\))?", "[----------] 20 tests from Cart"),
        Form(TEST, r" *+\d+/\d+ \S+(?: [/-] \S+)? +OK +[\d.]+s", "  1/24 shop:cart   OK    0.01s"),
    ),
    "Maven and Gradle": (
        Form(
            SUITE,
            r"(?:\[INFO\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: [\d.,]+ s(?:ec)?"
            r"(?: --? in \S+)?",
            "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in a.CartTest",
        ),
        Form(START, r"\[INFO\] (?:Running [\w.$]+|--- \S+ \(\S+\) @ \S+ ---)", "[INFO] Running a.CartTest"),
        Form(PROGRESS, r"\[INFO\](?: -+)?", "[INFO] --------", beside=r"^\[INFO\] BUILD "),
        Form(
            PROGRESS,
            rf"(?:\[INFO\] )?Download(?:ing|ed) from [\w.-]+: \S+(?: \({_SIZE} at {_SIZE}/s\))?",
            "Downloaded from central: file:/repo/errors.pom (2.1 kB at 40 kB/s)",
        ),
        Form(TEST, r"[\w$.]+ > .* PASSED", "CartTest > adds() PASSED", beside=r"^> Task :"),
        Form(START, r"> Task :\S+(?: (?:UP-TO-DATE|FROM-CACHE))?", "> Task :app:compileJava UP-TO-DATE"),
    ),
    "dotnet test and XCTest": (
        Form(TEST, r"  Passed \S.* \[[\w <]+s\]", "  Passed Cart.Adds [14 ms]"),
        Form(
            TEST, r"Test [Cc]ase '.*' passed (?:on '.*' )?\([\d.]+ seconds\)\.?", "Test Case 'a' passed (0.1 seconds)"
        ),
        Form(START, r"Test [Cc]ase '.*' started(?: at [\d:. -]+)?\.?", "Test Case 'Cart.error' started."),
    ),
    "pre-commit": (Form(TEST, r"\w[\w ()/+-]*+\.{3,}+Passed", "check for errors........Passed"),),
    "apt, Docker and git": (
        Form(
            PROGRESS,
            rf"(?:Get|Hit):\d+ \w+:/\S+(?: \S+){{1,5}}(?: \[[\d,]*{_SIZE}\])?",
            "Hit:1 file:/a stable InRelease",
        ),
        Form(
            START,
            r"(?:Unpacking|Setting up|Processing triggers for) \S+ \(\S+\)(?: over \(\S+\))? \.\.\."
            r"|Preparing to unpack \S+ \.\.\.|Selecting previously unselected package \S+\.",
            "Setting up libgpg-error0:amd64 (1.46-1) ...",
        ),
        Form(PROGRESS, r"\(Reading database \.\.\.(?: \d+%| \d+ files [a-z ]+\.\))?", "(Reading database ... 5%"),
        Form(
            PROGRESS,
            rf"#\d+ (?:DONE {_SECONDS}|CACHED"
            rf"|(?:extracting )?sha256:\w+(?: {_SIZE} / {_SIZE})?(?: {_SECONDS})?(?: done)?)",
            "#5 sha256:9f3a 1.05MB / 29.1MB 0.2s",
        ),
        Form(
            PROGRESS,
            r"(?:remote: )?(?:\w+ objects|Resolving deltas|Updating files): +\d+% \(\d+/\d+\)(?:, [\w./| ]+)*",
            "Receiving objects:  45% (90/200), 1.2 MiB | 2.4 MiB/s",
        ),
    ),
    # Last, since any line may end so.
    "unittest, for a test with a docstring": (
        Form(TEST, r"\S(?:(?! \.\.\. ).)* \.\.\. ok", "Reports an error. ... ok", below=_UNITTEST_ID),
    ),
}

_ALL = [form for forms in FORMS.values() for form in forms]


def matcher(output: str) -> Callable[[str, str], Noise | None]:
    """For the lines of that output, each with the line above it. All are without colour codes."""
    has_run = {beside: re.search(beside, output, re.MULTILINE) for beside in {form.beside for form in _ALL}}
    return _matcher([form for form in _ALL if has_run[form.beside] and _adds_up(form, output)])


def looks_like(line: str) -> Noise | None:
    """By the line alone. That is enough to rank it low, and not to take it out."""
    return _any_tool()(line, "")


def _adds_up(form: Form, output: str) -> bool:
    if not form.counted_by:
        return True
    counted = sum(map(int, re.findall(form.counted_by, output, re.MULTILINE)))
    return counted > 0 and counted == len(re.findall(f"^{form.pattern}$", output, re.MULTILINE))


@cache
def _any_tool() -> Callable[[str, str], Noise | None]:
    return _matcher(_ALL)


def _matcher(forms: Sequence[Form]) -> Callable[[str, str], Noise | None]:
    # The group that tells the form comes last, so that `re` can dismiss most forms by their first character.
    match = re.compile("|".join(f"(?:{form.pattern})()" for form in forms)).fullmatch

    def noise_of(line: str, above: str) -> Noise | None:
        if len(line) > _LONGEST or not (found := match(line.rstrip(" "))):
            return None
        form = forms[(found.lastindex or 0) - 1]
        return form.noise if not form.below or re.fullmatch(form.below, above.rstrip(" ")) else None

    return noise_of
