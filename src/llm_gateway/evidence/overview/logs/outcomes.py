"""How a line says that things went. Lines that differ in this never share a pattern, however alike they look."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ...failures.rules import Sign
from ...failures.signs import sign_of


class Severity(IntEnum):
    ERROR = 0
    WARNING = 1
    OTHER = 2


class Verdict(NamedTuple):
    severity: Severity
    level: str
    words: tuple[str, ...]
    numbers: tuple[str, ...]


_LEVELS = {
    **dict.fromkeys(["emerg", "alert", "crit", "critical", "fatal", "panic", "severe", "error", "err"], Severity.ERROR),
    **dict.fromkeys(["e", "f", "ftl", "eror", "50", "60"], Severity.ERROR),
    **dict.fromkeys(["warning", "warn", "wrn", "w", "40"], Severity.WARNING),
    **dict.fromkeys(["notice", "info", "information", "inf", "debug", "dbg", "trace"], Severity.OTHER),
    **dict.fromkeys(["i", "d", "v", "10", "20", "30"], Severity.OTHER),
}
_NAMES = "|".join(name for name in _LEVELS if len(name) > 2)
_NAMED_LEVEL = re.compile(r"""(?:level|lvl|severity|levelname)["']?[=:] ?["']?(\w+)""", re.IGNORECASE)
# ERROR, [error], [ssl:warn], warning:, and the letter that glog and Android use.
_LEVEL = re.compile(
    rf"(?<![\w/.-])({_NAMES.upper()})(?![\w/.-])|\[(?:\w*:)?((?i:{_NAMES}))\]|^\s*((?i:{_NAMES}))[:\t]"
    r"|^([IWEF])\d{4} |^ *\d+ +\d+ ([VDIWEF]) "
)
_LEVEL_REACH = 120

_FAILING = (
    "error errors err fail fails failed failing failure failures fatal panic panicked exception traceback denied "
    "refused rejected invalid illegal unable cannot can't couldn't timeout timed abort aborted aborting crash crashed "
    "killed segfault segmentation sigsegv sigkill corrupt corrupted unreachable unavailable unauthorized forbidden "
    "deadlock oom oomkilled broken unsuccessful"
)
_TELLING = (
    "ok success successful successfully succeeded passed pass accepted allowed granted completed complete done "
    "finished healthy unhealthy up down true false null nil none lost dropped declined blocked expired skipped"
)

_FAILING_WORDS = frozenset([*_FAILING.split(), "no", "not", "memory"])
_TELLING_WORDS = frozenset(_TELLING.split())
_OUTCOME_WORDS = _FAILING_WORDS | _TELLING_WORDS
# A word, or the end of one such as job-7-failed. The parts of a path say nothing.
_ENDING = re.compile(r"(?<![a-z/])([a-z]++)[.!]*+(?!\S)")
_LETTERS = bytes(byte if chr(byte) in "abcdefghijklmnopqrstuvwxyz'" else 32 for byte in range(256))
# Not as a part of a name or a path, nor as a setting such as timeout=30, nor denied as in "0 errors".
# But "node 0 failed" is a failure.
_FAILURE = re.compile(
    rf"(?<![\w/.-])(?i:(?=(?:{_FAILING.replace(' ', '|')})(?![\w/-]|\.\w))(?<!\bno )(?<!without )"
    r"(?:(?<!\b0 )|(?<=[a-z] 0 )(?<!ed 0 )(?!errors|failures))"
    r"(?!\w+\W{1,3}(?:0|null|none|nil|false)\b(?!\.\d)|timeout(?:\W{0,2}[=:] ?| )\d))"
    r"|(?i:\b(?:could not|not ok|not found|no such|no space left|out of memory)\b)|\w(?:Error|Exception)(?::|$)|[✕✗✖]"
)

_STATUS = re.compile(r"(?:^|[_.-])(?:status|code|exit|exited|rc|errno|returned|result|level)$|code$|^http(?:/|$)")
_EXIT = re.compile(r"\b(?:exit|exited|rc|returncode|exitcode|errno)\b\D{0,16}[1-9]|exit_?code\W+[1-9]", re.IGNORECASE)
_TALLIED = frozenset({"failed", "failures", "failure", "failing", "errors", "error", "err"})
_METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"})
_HTTP_STATUS = re.compile(r"[1-5]\d\d").fullmatch

_STATUS_WORDS = "status exit exited rc errno returned result level lvl severity levelname http"
_PHRASE_WORDS = "could found such space left out of without"
_HEEDED = _OUTCOME_WORDS | {*_LEVELS, *_STATUS_WORDS.split(), *_PHRASE_WORDS.split()}
_HEEDED_ENDS = "error", "exception", "code"


class Deciders(NamedTuple):
    """The positions of the numbers that tell how it went, in lines that differ only in their numbers."""

    statuses: tuple[int, ...]
    tallies: tuple[int, ...]
    """Such as the 3 of "3 failed", where only zero or not matters."""
    in_request: tuple[int, ...]
    """The first of them that could be an HTTP status is taken for it."""

    def read(self, words: Sequence[str]) -> tuple[str, ...]:
        found = [words[at] if len(words[at]) <= 4 else "" for at in self.statuses]
        found += ["none" if words[at].rstrip(".") == "0" else "some" for at in self.tallies]
        if self.in_request:
            found.append(next((words[at] for at in self.in_request if _HTTP_STATUS(words[at])), ""))
        return tuple(found)


class Judge:
    """Gives the verdicts on the lines of one gist."""

    __slots__ = "_verdicts", "deciders"

    def __init__(self, words: Sequence[str], numberless: Sequence[str]) -> None:
        self.deciders = _deciders(words, numberless)
        self._verdicts: dict[tuple[str, ...], Verdict] = {}

    def verdict(self, message: str, words: Sequence[str], numbers: tuple[str, ...]) -> Verdict:
        if numbers not in self._verdicts:
            self._verdicts[numbers] = _verdict(message, words, numbers)
        return self._verdicts[numbers]


def gist(numberless: Sequence[str]) -> str:
    """A line without the ordinary words, such as users' names, which have no bearing on its verdict."""
    rest = [
        word if word in _HEEDED or not (word.isalpha() and word.islower()) or word.endswith(_HEEDED_ENDS) else ""
        for word in numberless[1:]
    ]
    return " ".join([numberless[0], *rest])


def _deciders(words: Sequence[str], numberless: Sequence[str]) -> Deciders | None:
    numbers = [at for at, word in enumerate(numberless) if word in ("0", "-0", "0.")]
    statuses = tuple([at for at in numbers if at and _STATUS.search(words[at - 1].lower())])
    tallies = tuple(
        [at for at in numbers if words[at - 1].lower() in _TALLIED or not _TALLIED.isdisjoint(words[at + 1 : at + 2])]
    )
    in_request = () if statuses or _METHODS.isdisjoint(words) else tuple(numbers)
    return Deciders(statuses, tallies, in_request) if statuses or tallies or in_request else None


def _verdict(message: str, row: Sequence[str], numbers: tuple[str, ...]) -> Verdict:
    lower = message.lower()
    # Most lines have no word of interest, and are spared the patterns.
    letters = set(lower.encode(errors="replace").translate(_LETTERS).decode().split())
    may_fail = not _FAILING_WORDS.isdisjoint(letters) or "error" in lower or "exception" in lower or not lower.isascii()
    endings = _ENDING.findall(" ".join(row).lower()) if may_fail or not _TELLING_WORDS.isdisjoint(letters) else ()
    words = tuple([word for word in endings if word in _OUTCOME_WORDS or word.endswith(("error", "exception"))])
    named = _level(message, has_field="level" in lower or "lvl" in letters or "severity" in letters)
    level = _LEVELS.get(named)
    if level in (Severity.ERROR, Severity.WARNING):
        return Verdict(level, named, words, numbers)
    has_failed = (may_fail and _says_failure(message)) or (numbers and _has_failing_number(message, numbers))
    # A program that calls it mere information is believed halfway.
    severity = Severity.OTHER if not has_failed else Severity.ERROR if level is None else Severity.WARNING
    return Verdict(severity, named, words, numbers)


def _level(message: str, *, has_field: bool) -> str:
    found = (has_field and _NAMED_LEVEL.search(message)) or _LEVEL.search(message, 0, _LEVEL_REACH)
    return found[found.lastindex or 0].lower() if found else ""


def _says_failure(message: str) -> bool:
    return bool(_FAILURE.search(message)) and sign_of(message) not in (Sign.PASSED, Sign.HARMLESS)


def _has_failing_number(message: str, numbers: tuple[str, ...]) -> bool:
    return any(_HTTP_STATUS(number) and number >= "400" for number in numbers) or bool(_EXIT.search(message))
