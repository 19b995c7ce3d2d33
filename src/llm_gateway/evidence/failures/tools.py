"""The signs of failure, by the tool that prints them. Of two rules for one sign, the earlier counts.

Passed tests and progress are in `noise`.
"""

from .rules import Layout, Sign, SignRule

END, TEST, PASSED, HARMLESS, FINDING = Sign.END, Sign.TEST, Sign.PASSED, Sign.HARMLESS, Sign.FINDING
WARNING, SUMMARY, FATAL, ERROR, ASSERTION = Sign.WARNING, Sign.SUMMARY, Sign.FATAL, Sign.ERROR, Sign.ASSERTION
EXIT, DIAGNOSTIC, TALLY, TROUBLE, MENTION = Sign.EXIT, Sign.DIAGNOSTIC, Sign.TALLY, Sign.TROUBLE, Sign.MENTION
SECTION, SHARED, EARLIER, ELSEWHERE = Layout.SECTION, Layout.SHARED, Layout.EARLIER, Layout.ELSEWHERE

# Not as part of a path, a flag or a name: libgpg-error, -Werror, error.rs, test_fail.
_W, _W_END = r"(?<![\w./\\-])", r"(?![\w/\\-]|\.\w)"
_TIME = r"(?: \([\d.]+ ?m?s\)| \d+ms)?$"

CLEAN_UP = SignRule(
    END,
    r"^(?:Stage .* )?«Running after_script|Uploading artifacts for failed job|skipped due to earlier fail»",
    "Running after_script",
)
"""GitLab and Jenkins give the exit code only after their clean-up, which begins so."""

RULES = {
    "GitHub Actions and Azure Pipelines": (
        SignRule(END, r"«##\[error\]»", "##[error]Process completed with exit code 1."),
        SignRule(HARMLESS, r"^\W*«\[command\]|\[group\]|\[debug\]»", "[command]/usr/bin/git config --fail"),
        SignRule(HARMLESS, r"^\s*[\w-]+«: true|: false»$", "  fail-on-error: true"),
        SignRule(Sign.JOB, r"^«Complete job name:»", "Complete job name: lint"),
    ),
    "GitLab, Jenkins, CircleCI and Travis": (
        CLEAN_UP,
        SignRule(END, r"^«ERROR: Job failed|Finished: FAILURE|Exited with code»", "ERROR: Job failed: exit code 1"),
        SignRule(END, r"«ERROR: script returned exit»", "ERROR: script returned exit code 2"),
        SignRule(END, r"^The command .* «exited with» [1-9]", 'The command "make" exited with 2.'),
    ),
    "pytest": (
        SignRule(
            TEST,
            r"^_*«_ »(?:ERROR (?:at \w+ of|collecting) )?(?P<name>(?!_ |coverage: )\S.*) _+$",
            "___ test_a ___",
            SECTION,
        ),
        SignRule(
            TEST, r"^«FAILED |ERROR »(?P<name>(?>\S+?(?:::|\.py)).*?)(?: - (?P<said>.*))?$", "FAILED a.py::b", ELSEWHERE
        ),
        SignRule(
            TEST, r"^(?P<name>(?>\S+?::)\S.*?)« FAILED| ERROR»(?: +\[.*)?$", "a.py::test_b FAILED  [ 5%]", ELSEWHERE
        ),
        SignRule(TEST, r"^\[gw\d+\] \[.{4}\] «FAILED |ERROR »(?P<name>.+)", "[gw0] [  5%] FAILED a.py::b", ELSEWHERE),
        SignRule(
            HARMLESS,
            r"^(?:\S+::\S.* |\[gw\d+\] \[.{4}\] |(?=\w+ (?:\[\d+\] |\S+::)))«SKIPPED|XFAIL»\b",
            "a.py::test_b XFAIL (cannot connect)",
        ),
        SignRule(HARMLESS, r"^\s*[\d.]+«s call|s setup|s teardown» +\S+::", "0.51s call     a.py::test_b[error]"),
        SignRule(ERROR, r"^«E   »", "E       assert 1 == 2"),
    ),
    "Python, unittest and pip": (
        SignRule(TEST, r"^«ERROR: |FAIL: »(?P<name>\w+ \(\w+\..*)", "FAIL: test_a (tests.Cart.test_a)", SECTION),
        SignRule(WARNING, r"(?:^|: )\w+«Warning: »", "a.py:3: DeprecationWarning: use b"),
        SignRule(WARNING, r"^«DEPRECATION: »", "DEPRECATION: setup.py install is going away"),
        SignRule(ERROR, r"«Traceback \(most»", "Traceback (most recent call last):"),
        SignRule(ERROR, r"^\s*«× »", "  × Getting requirements to build wheel did not run successfully."),
    ),
    "ruff, black, prettier and rustfmt": (
        SignRule(DIAGNOSTIC, r"^[A-Z]{1,4}\d?«\d\d\d » ?[\[A-Z`]", "F401 [*] `os` imported but unused"),
        SignRule(DIAGNOSTIC, r"^«diff --git |Diff in »", "Diff in /src/lib.rs:4:"),
        SignRule(TROUBLE, r"(?i)«would reformat|would be reformat»", "would reformat a.py"),
    ),
    "Jest, Vitest, Mocha and node:test": (
        SignRule(HARMLESS, r"^\s*+«○|● Console»", "  ● Console"),
        SignRule(TEST, r"^\s*«● »(?!Console$)(?P<name>.+)", "  ● cart › adds an item"),
        SignRule(TEST, r"^ ?«FAIL » ?(?:\S+ +)?(?P<name>\S+\.[cm]?[jt]sx?)(?: \(.*\))?$", "FAIL a.test.js", ELSEWHERE),
        SignRule(TEST, r"^ «FAIL » (?P<name>\S.*)", " FAIL  a.test.ts > cart > adds", SHARED),
        SignRule(SUMMARY, r"^«✖ »(?:failing tests|\d+ problem)", "✖ 3 problems (3 errors, 0 warnings)"),
        SignRule(TEST, rf"^\s+«× »(?P<name>[^.]+?|(?>.*? > ).*?){_TIME}", "   × cart > adds 3ms", ELSEWHERE),
        SignRule(TEST, rf"^\s*«✗|✘|✕|✖|❌|⨯»\s*(?!failing tests|\d+ problem)(?P<name>\w.*?){_TIME}", "✖ adds (1.5ms)"),
        SignRule(SUMMARY, r"^[#ℹ] «fail »[1-9]", "# fail 2"),
        SignRule(TALLY, r"^[#ℹ] «pass |tests »\d+$", "# pass 20"),
    ),
    "TAP": (SignRule(TEST, r"^\s*«not ok»\b[ \d-]*(?P<name>.*)", "not ok 3 - adds an item"),),
    "npm, tsc and ESLint": (
        SignRule(FINDING, r"^\s+\d+:\d+ +«error » ", "  88:5  error  Unexpected any  no-explicit-any"),
        SignRule(WARNING, r"^\s+\d+:\d+ +«warning » ", "  3:1  warning  Unexpected console  no-console"),
        SignRule(WARNING, r"^«npm warn»", "npm warn deprecated glob@7"),
        SignRule(ERROR, r"^«npm err»", "npm error code ERESOLVE"),
        SignRule(ERROR, r"\b«ERR_»[A-Z_]+", " ERR_PNPM_OUTDATED_LOCKFILE  The lockfile is old"),
        SignRule(SUMMARY, r"\b[1-9]\d* (?:\w+ ){0,2}«vulnerabilit»", "3 high severity vulnerabilities"),
    ),
    "Go": (
        SignRule(TEST, r"^\s*«--- FAIL: »(?P<name>\S+)", "--- FAIL: TestCart (0.00s)", EARLIER),
        SignRule(HARMLESS, r"^ *«--- SKIP: »\S+ \(", "--- SKIP: TestCart/error (0.00s)"),
        SignRule(SUMMARY, r"^«FAIL»(?:\t|$)", "FAIL\tacme.io/cart\t0.01s"),
        SignRule(FATAL, r"(?i)\b«panic:|data race»", "WARNING: DATA RACE"),
    ),
    "Cargo": (
        SignRule(TEST, r"^---- (?P<name>.+)« stdout ----»$", "---- cart::adds stdout ----", SECTION),
        SignRule(TEST, r"^\s*test (?P<name>.+) \.\.\.« FAILED»$", "test cart::adds ... FAILED", ELSEWHERE),
        SignRule(HARMLESS, r"^test \S+ \.\.\.« ignored»", "test cart::adds ... ignored, cannot connect"),
        SignRule(SUMMARY, r"(?i)«test result: failed»", "test result: FAILED. 3 passed; 1 failed"),
        SignRule(SUMMARY, r"^error: «could not compile|aborting due to|test failed»", "error: could not compile `a`"),
        SignRule(FATAL, r"«panicked at»", "thread 'main' panicked at src/lib.rs:7:3:"),
    ),
    "gcc, clang, javac, mypy, MSBuild and other compilers": (
        SignRule(FINDING, r"\d[)\]]?(?::| -) (?:fatal )?«error»(?:\[\w+\]| [A-Z]+\d+)?:", "a.c:3:9: error: no member"),
        SignRule(FINDING, r"^«error\[»\w+\]:", "error[E0308]: mismatched types"),
        SignRule(
            FINDING, r"«undefined reference|multiple definition of»", "a.c:(.text+0x5): undefined reference to `f'"
        ),
        SignRule(FINDING, r"^«e: »\S+:\d", "e: file:///src/Cart.kt:3:9 Unresolved reference: total"),
        SignRule(HARMLESS, r"^\S+\d«: note: »", "a.c:1:5: note: expected 'int' but argument is of type 'char *'"),
        SignRule(WARNING, r": «warning»(?: [A-Z]+\d+)?: ", "a.c:2:7: warning: unused variable 'n'"),
        SignRule(FATAL, r"«terminate called|terminating due to»", "terminate called after throwing an instance of 'E'"),
        SignRule(FATAL, r"(?i)«sanitizer:»", "==7==ERROR: AddressSanitizer: heap-use-after-free"),
        SignRule(DIAGNOSTIC, r"^[\w./\\-]++:\d+:\d*«\d: »(?! )", "cmd/main.go:88:2: ineffectual assignment to ctx"),
    ),
    "make, CMake, CTest and GoogleTest": (
        SignRule(TEST, r"^\[  «FAILED»  \] (?P<name>[^\s,]+).* \(\d+ ms\)$", "[  FAILED  ] Cart.Adds (0 ms)", EARLIER),
        SignRule(TEST, r"#\d+: (?P<name>\S+) \.*[\w ]*«\*\*\*»\w", "1/2 Test #1: cart ...***Failed  0.01 sec", SECTION),
        SignRule(TEST, r"^\t *\d+ - (?P<name>\S+) \(«Failed|Timeout|SEGFAULT»\)", "\t  1 - cart (Failed)", ELSEWHERE),
        SignRule(ERROR, r"^«CMake Error»", "CMake Error at CMakeLists.txt:4 (find_package):"),
        SignRule(EXIT, r"«: \*\*\* »", "make: *** [Makefile:2: all] Error 1"),
    ),
    "Maven and Gradle": (
        SignRule(
            TEST, r"^(?:\[ERROR\] )?(?!Tests run|\[)(?P<name>\S+) .*«<<< »[FE]", "a.T.b -- 1 s <<< ERROR!", SECTION
        ),
        SignRule(
            TEST, r"^«\[ERROR\]   »(?P<name>[A-Z][\w$]*\.\w[^\s:]*)\S* (?P<said>.*)", "[ERROR]   T.b:9 no", ELSEWHERE
        ),
        SignRule(TEST, r"^(?P<name>\w(?>.*? > ).*)« FAILED»$", "CartTest > adds() FAILED"),
        SignRule(
            HARMLESS, r"^\[ERROR\] «To see the full|Re-run Maven|For more inf|\[Help |-> \[Help»", "[ERROR] [Help 1]"
        ),
        SignRule(HARMLESS, r"^\[ERROR\] «Please refer to »", "[ERROR] Please refer to dump files"),
        SignRule(HARMLESS, r"^«\[ERROR\]|npm error»$", "[ERROR]"),
        SignRule(FINDING, r"^«\[ERROR\] »\S+:\[\d+,\d+\] ", "[ERROR] /src/Cart.java:[3,9] cannot find symbol"),
        SignRule(SUMMARY, r"(?i)\b«build failed|build failure»\b", "BUILD FAILED in 3s"),
        SignRule(TALLY, r"«BUILD SUCCESS»", "[INFO] BUILD SUCCESS"),
        SignRule(ERROR, r"«Exception in thread|What went wrong:»", "* What went wrong:"),
        SignRule(FATAL, r"(?i)\b«caused by:»", "Caused by: java.io.IOException: wrong password"),
    ),
    "dotnet test and XCTest": (
        SignRule(TEST, r"^\s*«Failed »(?P<name>\S.*) \[[^]]*s\]$", "  Failed Cart.Adds [14 ms]", SECTION),
        SignRule(TEST, r"^Test [Cc]ase '(?P<name>.*)«' failed»", "Test Case 'Cart.adds' failed (0.1 seconds)", EARLIER),
    ),
    "RSpec, Minitest, PHPUnit and ExUnit": (
        SignRule(TEST, r"^«rspec \./»\S+ (?:# )?(?P<name>.*)", "rspec ./a_spec.rb:5 # Cart adds", ELSEWHERE),
        SignRule(
            TEST, r"^\s*\d*«\d\) »(?P<name>(?:Failure|Error):$|\S+(?:::|#)\w.*)", "1) CartTest::testAdds", SECTION
        ),
        SignRule(TEST, r"^ {2,8}\d*«\d\) »(?P<name>\S.*)", "  1) Cart adds an item"),
    ),
    "pre-commit": (SignRule(TEST, r"^(?P<name>.*?[^.])\.{3,}+ ?«Failed»$", "mypy........Failed", ELSEWHERE),),
    "Docker": (SignRule(TEST, r"^« > \[»(?P<name>[^]]+\] .+):$", " > [build 2/4] RUN make:", SECTION),),
    "security scanners": (
        SignRule(ERROR, r"(?i)\b«severity»\W{1,4}(?:high|critical)\b", "Severity: High"),
        SignRule(ERROR, r"(?i)^«│ high|│ critical»\b", "│ high │ Prototype pollution │"),
    ),
    "shells and the kernel": (
        SignRule(HARMLESS, r"""^\s*(?:[$+]+ )?«echo |printf |if |elif |set |trap »["'[-]""", 'echo "error: no file"'),
        SignRule(FATAL, r"(?i)«segmentation fault|core dumped|illegal instruction|bus error»", "Illegal instruction"),
        SignRule(FATAL, r"\b«SIGSEGV|SIGABRT|SIGKILL|SIGBUS|SIGILL|SIGFPE»\b", "worker 3 ended on SIGKILL"),
        SignRule(FATAL, r"(?i)«out of memory|no space left|oomkilled»", "write: No space left on device"),
        SignRule(FATAL, r"\b«Killed»(?:$|  )", "run.sh: line 4:  77 Killed"),
        SignRule(EXIT, r"(?i)\b«exit»(?:ed|ing)?(?: with)?(?: exit)? (?:code|status)\W{0,3}[1-9]", "exit status 2"),
        SignRule(EXIT, r"«non-zero exit|non-zero code|non-zero status»", "returned a non-zero code: 1"),
    ),
    "any program": (
        SignRule(TEST, r"^\W*«FAIL»(?:ED)?\W* (?P<name>\w\S*): (?P<said>\S.*)", "FAILED adds: got 3, not 4"),
        SignRule(TEST, r"^\W*«FAIL»(?:ED)?\b(?!\t| \(\w+=)[\W\d]*(?:[\d.]+s\] )?(?P<name>\w.*)", "FAIL: adds an item"),
        SignRule(SUMMARY, r"(?i)\bfollowing (?:\w+ ){1,2}«failed»:?$", "The following tests FAILED:"),
        SignRule(
            TEST,
            r"^\W*+(?!BUILD |The following )(?P<name>.*?\w\)?)\W+«FAIL»(?:ED)?(?:\W*$|\]| +\[| in \d)",
            "//cart:test   FAILED in 0.3s",
        ),
        SignRule(WARNING, r"(?i)^\W*+«warn»(?:ing)?\b(?!: DATA RACE|: \w+Sanitizer)", "warning: unused import"),
        SignRule(WARNING, r"\b«WARN»(?:ING)?\b(?!: DATA RACE|: \w+Sanitizer)", "app WARN the cache is cold"),
        SignRule(
            SUMMARY,
            r"(?i)(?<![\w:.-])[1-9]\d* (?:of \d+ )?(?:\w+ )?«fail|error|problem|offense»(?:s|ed|ures?|ing)?\b(?!:)",
            "2 failed, 40 passed",
        ),
        SignRule(SUMMARY, r"(?i)\b«failures|errors|failed»[:=] *[1-9]\d*\b", "FAILED (failures=2)"),
        SignRule(SUMMARY, r"^\W*«FAIL»(?:ED|URE)?(?:\W*$| \()", "FAILED"),
        SignRule(FATAL, r"(?i)\b«fatal»(?:(?: \w+)? error)?[:\]]", "fatal: not a git repository"),
        SignRule(FATAL, r"\b«FATAL|CRITICAL»\b", "db CRITICAL the pool is gone"),
        SignRule(
            ERROR, rf"(?i){_W}«error»{_W_END} ?(?:[:\]!]|\):|\[\w+\]| [A-Z]+\d+|  )", "│ Error: Invalid reference"
        ),
        SignRule(ERROR, rf"{_W}«ERROR|ERR!|SEVERE»{_W_END}", "db ERROR the pool is empty"),
        SignRule(ERROR, r"^«E: |e: »", "E: Unable to locate package cart"),
        SignRule(ERROR, r"^\s*«error»\s", "error Command was not run."),
        SignRule(ERROR, r"\w«Error|Exception|Failure»(?::\s|:?$| \[| at )", "KeyError: 'price'"),
        SignRule(ERROR, r"«level»\W{1,4}(?:error|fatal)", '{"level":"error","msg":"no route"}'),
        SignRule(ERROR, r"«错误|エラー|오류»", "错误:找不到文件"),
        SignRule(ERROR, r"(?i)«fehler|erreur|ошибка» ?:", "Fehler: Datei fehlt"),
        SignRule(PASSED, r"^\W{0,12}«ok|OK|PASS|Passed»\b(?!: +\d)", "PASS: reports an error"),
        SignRule(PASSED, r"\.\.\. *«ok|Passed»(?:$| +\d)", "reports an error ... ok"),
        SignRule(
            ASSERTION, r"(?i)^\s*«expected|received|actual|assert»(?:ion)?\b(?! =|[.\[(]| \d+ of )", "Expected: 33.34"
        ),
        SignRule(ASSERTION, r"(?i)\b«assert»\w* (?:\S+ ){0,5}failed", "a: a.c:4: main: Assertion `n > 0' failed."),
        SignRule(ASSERTION, r"(?i)\b«expected»\b.{0,200}\b(?:but|got|found|to)\b", "total: expected 3 but was 4"),
        SignRule(TALLY, r"\b\d+ (?:\w+ )?«passed|passing|examples,|warnings|packages»", "40 passed in 1.2s"),
        SignRule(
            TROUBLE, rf"(?i){_W}«failed|denied|refused|timed out|forbidden|unauthorized»{_W_END}", "access denied"
        ),
        SignRule(TROUBLE, rf"(?i){_W}«aborted|crashed|deadlock|mismatch»{_W_END}", "the worker crashed"),
        SignRule(TROUBLE, r"(?i)\b«cannot|can't|could not|couldn't|unable to|no such»\b", "couldn't connect to db"),
        SignRule(TROUBLE, r"(?i)\b«not found|not allowed|not accessible|not permitted»\b", "sh: 1: tsc: not found"),
        SignRule(TROUBLE, r"(?i)\b«was cancel»l?ed\b", "The operation was canceled."),
        SignRule(TROUBLE, r"«失败|失敗|실패|échec»", "构建失败"),
        SignRule(
            MENTION,
            rf"(?i){_W}«error|fail|exception|invalid|missing|unexpected|unresolved|conflict»(?:s|ures?|ing)?{_W_END}",
            "the key is missing",
        ),
    ),
}
