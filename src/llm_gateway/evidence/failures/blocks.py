"""The lines that belong with a line: its stack trace, its assertion, its code frame, its body."""

import re
from collections.abc import Sequence
from itertools import chain, islice, takewhile

from ..corpus import Corpus, Line
from . import wording
from .rules import Sign
from .signs import sign_of

_MOST_LINES = 120
FRAME = re.compile(
    r"""\s*+(?: at\s | File\ " | from\ \S+:\d | \#?\d+:?\s+(?:0x|\S+::) | \#\ \./ | \.\.\.\ \d+\ (?:more|common)
    | Caused\ by | Suppressed: | stack\ backtrace | Stack\ [Tt]race | goroutine\ \d | created\ by
    | (?=.*\)$)[\w./*-]++\(
    | \[signal | E(?:\s|$) | --> | \d*\s*[|│] | >\s*\d+\s*\| | =\ (?:note|help) | (?:note|help):\ | \.\.\.$
    | [~^]+\s*$ | [+-]\s | @@
    | (?i:expected|received|actual|left|right|got|want|but\ was|diff)\b )""",
    re.VERBOSE,
)
# Some tools begin each line of a message with the same label.
_LABEL = re.compile(r"\[ERROR\](?=  )|npm (?:error|ERR!)|E  |│")
DETAIL = re.compile(r"symbol *: .*|expected .*, found .*")
"""What javac and rustc say below a message that is the same for many different faults."""
DETAIL_LINES = 8
_LOCATION = re.compile(r"\s*+(?:at |(?:[A-Z]:)?[\w./\\@-]++:\d+(?: \+0x\w+)?$)")
_NOTE = re.compile(r"\S+\d: note: ")
_TRACEBACK = "Traceback (most recent call last)"
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_MOST_GAP = 3
_MOST_LEAD = 30
_MOST_PYTEST_LEAD = 40
_NEVER_PART = frozenset({Sign.FINDING, Sign.WARNING})
_NEW_FAILURE = frozenset({Sign.END, Sign.FATAL, Sign.TEST, Sign.ERROR, Sign.FINDING, Sign.SUMMARY})


def indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def shares_label(first: str, text: str) -> bool:
    return bool((label := _LABEL.match(text)) and first.startswith(label[0]))


def has_passed(line: Line) -> bool:
    return sign_of(line.text) is Sign.PASSED


def of_failure(corpus: Corpus, line: Line, wrapped: Sequence[Line] = ()) -> list[Line]:
    """Most telling first: the line itself, then outwards. `wrapped` is the rest of its message, where that is known."""
    above = (
        _python_frames(corpus, line) or _pytest_lead(corpus, line) or _effects(corpus, line) or _heading(corpus, line)
    )
    below = [*wrapped, *_continuation(corpus, wrapped[-1] if wrapped else line)]
    if _TRACEBACK in line.text:  # Python puts the exception last, and the frame that raised it just before.
        end = next(corpus.after(below[-1] if below else line, 1), None)
        return [*([end] if end and end.text else []), *reversed(below), line, *_chain(corpus, line)]
    return [line, *above[:2], *below, *above[2:]]


def own_place(corpus: Corpus, line: Line, block: list[Line]) -> list[Line]:
    """The nearest line that points into the user's code: in the trace, or above an error that lies in a library."""
    above = corpus.before(line, _MOST_LEAD if wording.is_library(line.text) else 0)
    return list(islice((each for each in chain(above, block) if wording.is_own_place(each.text)), 1))


def neighbours(corpus: Corpus, line: Line) -> list[list[Line]]:
    """The nearest lines of the same step, below it and above it."""

    def is_in_step(each: Line) -> bool:
        return not each.text.startswith("##[") and not has_passed(each)

    sides = corpus.after(line, 3), corpus.before(line, 3)
    return [[each for each in takewhile(is_in_step, side) if each.text][:2] for side in sides]


def _continuation(corpus: Corpus, line: Line) -> list[Line]:
    lines: list[Line] = []
    gap: list[Line] = []  # Plain lines, which are the rest of the message if a frame follows them.
    blanks, depth = 0, indent(line.text)
    for each in corpus.after(line, _MOST_LINES):
        blanks = 0 if each.text else blanks + 1
        if blanks > 2 or has_passed(each):
            break
        if not each.text:
            continue
        if sign_of(each.text) in _NEVER_PART:
            break
        is_announced = not lines and not gap and line.text.endswith(":")
        if (
            _LOCATION.match(each.text)
            or _NOTE.match(each.text)
            or (FRAME.match(each.text) and wording.place(each.text))
            or shares_label(line.text, each.text)
            or (not gap and (indent(each.text) > depth or FRAME.match(each.text) or is_announced))
        ):
            lines += [*gap, each]
            gap = []
        elif len(gap) == _MOST_GAP or _TRACEBACK in line.text or (_is_new_failure(each) and (lines or gap)):
            break
        else:
            gap.append(each)
    return lines


def _is_new_failure(line: Line) -> bool:
    return sign_of(line.text) in _NEW_FAILURE


def _python_frames(corpus: Corpus, line: Line) -> list[Line]:
    lines = []
    for each in corpus.before(line, _MOST_LINES):
        lines.append(each)
        if _TRACEBACK in each.text:
            return lines + _chain(corpus, each)
        if each.text and indent(each.text) <= indent(line.text):
            break
    return []


def _chain(corpus: Corpus, traceback: Line) -> list[Line]:
    """The tracebacks that led to this one."""
    lines: list[Line] = []
    whole = 0
    for each in corpus.before(traceback, _MOST_LINES):
        if not each.text:
            continue
        if len(lines) == whole and not each.text.lstrip().startswith(_CHAINED):
            break
        lines.append(each)
        if _TRACEBACK in each.text:
            whole = len(lines)
    return lines[:whole]


def _effects(corpus: Corpus, line: Line) -> list[Line]:
    """The trace that a `Caused by` belongs to, from its first line."""
    lines = []
    for each in corpus.before(line, _MOST_LINES if line.text.lstrip().startswith("Caused by") else 0):
        if each.text:
            lines.append(each)
            if not FRAME.match(each.text):
                return lines[::-1]
    return []


def _heading(corpus: Corpus, line: Line) -> list[Line]:
    """The file or the test that an indented finding is listed under."""
    depth = indent(line.text)
    for each in corpus.before(line, _MOST_LINES if depth else 0):
        if not each.text or has_passed(each):
            break
        if indent(each.text) < depth:
            return [] if each.text.startswith("##[") else [each]
    return []


def _pytest_lead(corpus: Corpus, line: Line) -> list[Line]:
    """The `E` lines above this one, and the `>` line that failed."""
    lines = []
    for each in corpus.before(line, _MOST_PYTEST_LEAD if line.text.startswith("E ") else 0):
        if each.text.startswith(("E", ">")):
            lines.append(each)
        if not each.text.startswith(("E", " ")):
            break
    return lines
