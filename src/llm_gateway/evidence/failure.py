"""Signs of failure in a line, by the conventions of compilers, test runners, package managers and CI systems."""

import bisect
import re
from enum import Enum, auto
from typing import NamedTuple

# A line that holds none of these, in lower case, is never examined.
CLUES = (
    *("err", "fail", "exception", "fatal", "panic", "traceback", "assert", "expect", "exit", "abort", "crash"),
    *("denied", "refused", "not ", "no such", "no space", "cannot", "can't", "unable", "undefined", "invalid"),
    *("timed out", "timeout", "killed", "fault", "memory", "missing", "conflict", "unresolved", "unknown", "critical"),
    *("caused by", "forbidden", "unauthorized", "would ", "vulnerab", "offense", "problem", "data race", "deadlock"),
    *("cancel", "differ", "mismatch", "job name", "***", "> [", "e   ", "e: ", "✗", "✘", "✕", "✖", "×", "●", "❌", "⨯"),
    *("after_script", "severity", "│ high"),
    *("fehler", "erreur", "échec", "ошибк", "错误", "失败", "失敗", "エラー", "오류", "실패"),
)


class Sign(float, Enum):
    """Each with its weight."""

    END = 9.5
    """The CI system's word that a step has failed."""
    FATAL = 9.2
    TEST = 9.0
    ERROR = 8.8
    SUMMARY = 8.5
    ASSERTION = 7.5
    EXIT = 7.0
    DIAGNOSTIC = 6.5
    """A linter's finding or a formatter's diff, which need not say that it is an error."""
    TROUBLE = 5.5
    JOB = 5.0
    MENTION = 3.5
    WARNING = 1.5


class Beside(Enum):
    """The tests whose verdicts are nearest to a line."""

    NO_TEST = auto()
    FAILED_TEST = auto()
    PASSED_TESTS = auto()


def _word(alternatives: str) -> str:
    """Not as part of a path, a flag or a name: libgpg-error, -Werror, error.rs, test_fail."""
    return rf"(?<![\w./\\-])(?:{alternatives})(?![\w/\\-]|\.\w)"


PASSED = re.compile(
    r"^\W{0,12}(?:ok|OK|PASS|Passed)\b(?!: +\d)|^\s*+[✓✔√]|PASSED\b(?! +\])|\.\.\. *(?:ok$|Passed)"
    r"|' passed \(|Failures: 0, Errors: 0"
)
_PASS_CLUES = ("ok", "pass", "✓", "✔", "√", "failures: 0")
CLEAN_UP = re.compile(r"Running after_script|Uploading artifacts for failed job|Stage .* skipped due to earlier fail")
"""GitLab and Jenkins give the exit code only after their clean-up, which begins so."""
_DIAGNOSTIC = r"(?:[\w./\\-]++:\d+:\d+: |[A-Z]{1,4}\d{3,4} [\[A-Z`]|diff --git |Diff in )"
_NUMBERED = r" {2,4}\d+\) \S"
_CLUELESS = re.compile(rf"\n(?:{_DIAGNOSTIC}|{_NUMBERED})")
_HARMLESS = re.compile(
    r"""^\W*+(?:ok|OK|PASS|Passed|SKIP|XPASS|RUN|CONT|PAUSE|Subtest|Compiling|Downloading|Downloaded|Collecting)\b
    | ^\s*+(?:[✓✔√○]|●\ Console) | \b(?:PASSED|SKIPPED|XFAIL)\b | \.\.\.\ (?:ok|ignored)$
    | ^\W*\[(?:command|group|debug)\]
    | ^\s*[\w-]+:\ (?:true|false)$ | ^\s*(?:echo|printf|if|elif|set|trap|\$)\s
    | ^\s*[\d.]+s\ (?:call|setup|teardown)""",
    re.VERBOSE,
)
_NONE_OF_THEM = re.compile(
    r"\b(?:0|no|zero|without) (?:\w+ )?(?:errors?|failed|failures?|failing|problems?|vulnerabilities)\b"
    r"|\b(?:errors?|failed|failures?|fail)\W{1,3}(?:0|null|none|nil|false)\b",
    re.IGNORECASE,
)
_SIGNS = {
    Sign.END: (
        r"##\[error\]|^ERROR: Job failed|^Finished: FAILURE|^Exited with code",
        r"^The command .* exited with [1-9]|ERROR: script returned exit",
        f"^(?:{CLEAN_UP.pattern})",
    ),
    Sign.WARNING: (
        r"(?:^\W*+(?i:warn(?:ing)?)\b|\bWARN(?:ING)?\b)(?!: DATA RACE|: \w+Sanitizer)",
        r": (?:warning|note): |^npm warn",
    ),
    Sign.TEST: (
        r"^\W*(?:FAIL(?:ED)?|not ok|Failed(?= \S+ \[))\b|\bFAIL(?:ED)?(?:\W*$|\]| +\[)|^\s*[✗✘✕✖×●❌⨯]\s*\w",
        r"<<< (?:FAILURE|ERROR)|^rspec \./|^\s*\d+\) (?:Failure|Error|\S+(?:::|#)\w)|\.{3}\s?Failed$",
        r"\*\*\*(?:Failed|Timeout|Exception)|^ERROR \S+(?:::|\.py)|^ > \[[^]]+\] .+:$",
        rf"^{_NUMBERED}|^ERROR: \w+ \(\w+\.|^Test [Cc]ase .* failed|^___+ \S.* ___+$",
    ),
    Sign.SUMMARY: (
        r"(?i:(?<![\w:.-])[1-9]\d* (?:of \d+ )?(?:\w+ )?(?:fail(?:ed|ures?|ing)|errors?|problems?|offenses?)\b)",
        r"(?i:\b(?:failures|errors|failed)[:=] *[1-9]\d*\b|\bbuild fail(?:ed|ure)\b|test result: failed)",
        r"\b[1-9]\d* (?:\w+ ){0,2}vulnerabilit|^# fail [1-9]",
    ),
    Sign.FATAL: (
        r"(?i:\bfatal(?: error)?[:\]]|\bpanic:|panicked at|segmentation fault|core dumped|\bcaused by:)",
        r"(?i:out of memory|no space left|\boomkilled\b|sanitizer:|data race)",
        r"\b(?:FATAL|CRITICAL|SIG(?:SEGV|ABRT|KILL|BUS))\b|\bKilled$",
    ),
    Sign.ERROR: (
        rf"(?i:{_word('error')}) ?(?:[:\]!]|\[\w+\]| [A-Z]+\d+|  )|{_word('ERROR|ERR!|SEVERE')}|^[Ee]:\s|^\s*error\s",
        r"\w(?:Error|Exception|Failure)(?::\s|$| \[)|^E   |Traceback \(most|Exception in thread|undefined reference",
        r"\bERR_[A-Z_]+|level\W{1,4}(?:error|fatal)|错误|エラー|오류|(?i:fehler|erreur|ошибка) ?:",
        r"(?i:\bseverity\W{1,4}|^│ )(?i:high|critical)\b",
    ),
    Sign.ASSERTION: (
        r"(?i:^\s*(?:expected|received|actual|assert(?:ion)?)\b|\bassert\w* (?:\S+ ){0,5}failed)",
        r"(?i:\bexpected\b.{0,200}\b(?:but|got|found|to)\b)",
    ),
    Sign.EXIT: (
        r"(?i:\bexit(?:ed|ing)?(?: with)?(?: non-zero)? (?:exit )?(?:code|status)\W{0,3}[1-9])",
        r"non-zero (?:exit|code)|: \*\*\* ",
    ),
    Sign.DIAGNOSTIC: (f"^{_DIAGNOSTIC}",),
    Sign.TROUBLE: (
        f"(?i:{_word('failed|denied|refused|timed.out|forbidden|unauthorized|aborted|crashed|deadlock|mismatch')})",
        r"(?i:\b(?:cannot|can't|could not|couldn't|unable to|no such|not (?:found|allowed|accessible|permitted))\b)",
        r"(?i:would (?:be )?reformat|\bwas cancell?ed\b)|失败|失敗|실패|échec",
    ),
    Sign.JOB: (r"^Complete job name:",),
    Sign.MENTION: (
        f"(?i:{_word('errors?|fail(?:s|ure|ures|ing)?|exception|invalid|missing|unexpected|unresolved|conflict')})",
    ),
}
_PATTERNS = [(sign, re.compile("|".join(patterns))) for sign, patterns in _SIGNS.items()]
_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_EXAMINED = 1500
_TEST_OUTPUT = 40


class Scripts:
    """GitHub Actions prints each step's script before it runs. Error messages in there have not happened."""

    def __init__(self) -> None:
        self._is_inside = False

    def lines_in(self, text: str, lines: list[str]) -> set[int]:
        """Takes a file's pages in order."""
        found = set()
        for index, line in enumerate(lines if self._is_inside or "##[group]Run " in text else ()):
            if "##[" in line:
                self._is_inside = "##[group]Run " in line
            elif self._is_inside:
                found.add(index)
        return found


def suspects(text: str, lower_lines: list[str]) -> set[int]:
    """The lines of a page that are worth examining."""
    found = _holding(CLUES, lower_lines)
    index = offset = 0
    for match in _CLUELESS.finditer("\n" + text):
        index, offset = index + text.count("\n", offset, match.start()), match.start()
        found.add(index)
    return found


def _holding(clues: tuple[str, ...], lower_lines: list[str]) -> set[int]:
    lower = "\n".join(lower_lines)
    return {index for clue in clues if clue in lower for index, line in enumerate(lower_lines) if clue in line}


class Verdicts:
    """Tests log errors on purpose. An error belongs to the verdict before it or, with other runners, after it."""

    def __init__(self, lines: list[str], lower_lines: list[str], failed: set[int]) -> None:
        passed = {index for index in _holding(_PASS_CLUES, lower_lines) if PASSED.search(lines[index])}
        self._failed = failed
        self._all = sorted(passed | failed)

    def beside(self, index: int) -> Beside:
        after = bisect.bisect_left(self._all, index)
        nearest = self._all[max(0, after - 1) : after + 1]
        if any(each in self._failed and abs(each - index) <= _TEST_OUTPUT for each in nearest):
            return Beside.FAILED_TEST
        return Beside.PASSED_TESTS if len(nearest) == 2 and self._failed.isdisjoint(nearest) else Beside.NO_TEST


class Symptom(NamedTuple):
    sign: Sign
    start: int
    family: str
    """The message's first words. A thousand errors of one family must not bury a single one of another."""


def symptom_of(text: str) -> Symptom | None:
    text = _NONE_OF_THEM.sub(lambda found: " " * len(found[0]), text[:_EXAMINED])
    if _HARMLESS.search(text) and "FAIL" not in text.replace("XFAIL", ""):
        return None
    for sign, pattern in _PATTERNS:
        if found := pattern.search(text):
            return Symptom(sign, found.start(), " ".join(_WORD.findall(text, found.start(), found.start() + 100)[:4]))
    return None
