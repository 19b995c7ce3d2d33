"""What a sign of failure is, and how one is written down."""

import re
from enum import Enum, auto
from functools import cached_property

_CLUE = re.compile("«(.*?)»")


class Sign(Enum):
    """What a line says. One that fits several has the first of them."""

    END = auto()
    """The CI system's word that a step has failed."""
    TEST = auto()
    """A test has failed."""
    HARMLESS = auto()
    """It speaks of errors that have not happened."""
    FINDING = auto()
    """A compiler's or a linter's error, at a place in the source."""
    WARNING = auto()
    SUMMARY = auto()
    FATAL = auto()
    ERROR = auto()
    PASSED = auto()
    """A test has passed. Only as known noise does such a line come before the signs above."""
    ASSERTION = auto()
    EXIT = auto()
    DIAGNOSTIC = auto()
    """A linter's finding or a formatter's diff, which need not say that it is an error."""
    TALLY = auto()
    """A summary with no failure in it."""
    TROUBLE = auto()
    JOB = auto()
    MENTION = auto()


VERDICTS = frozenset({Sign.TEST, Sign.PASSED})
CLOSING = frozenset({Sign.SUMMARY, Sign.TALLY})
LOCATED = frozenset({Sign.FINDING, Sign.DIAGNOSTIC})


class Layout(Enum):
    """Where the report of a failed test stands, seen from the line that names it."""

    INDENTED = auto()
    SECTION = auto()
    """Below it, up to the next verdict or summary."""
    SHARED = auto()
    """A section, below a list of all the tests that failed in that way."""
    EARLIER = auto()
    """Indented, or else below the line that said that the test was starting."""
    ELSEWHERE = auto()
    """The line is only an entry in a list."""


class SignRule:
    """A pattern, with a line that shows it.

    «Marks» go around plain text, or a choice of plain texts, that every match holds. `\\d` there is any digit. Only
    lines with that clue are tried against the pattern, which is not even compiled until one turns up.
    A test's pattern has the group `name`, and `said` if the line gives the reason too.
    """

    def __init__(self, sign: Sign, pattern: str, example: str, layout: Layout = Layout.INDENTED) -> None:
        self.sign, self.example, self.layout = sign, example, layout
        self._before, self._marked, self._after = _CLUE.split(pattern)

    @property
    def clues(self) -> list[str]:
        """In lower case, with 0 for a digit."""
        return self._marked.replace(r"\d", "0").replace("\\", "").lower().split("|")

    def said(self, line: str) -> str:
        """The reason for the failure, if the line gives one."""
        return ((found := self.pattern.search(line)) and found.groupdict().get("said")) or ""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"{self._before}(?:{self._marked}){self._after}")
