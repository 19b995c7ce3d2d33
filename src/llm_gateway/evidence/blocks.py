"""The lines that belong with a line: its stack trace, its assertion, its code frame, its body."""

import re

from .corpus import Corpus, Line

_MOST_LINES = 120
_FRAME = re.compile(
    r"""\s*(?: at\s | File\ " | from\ \S+:\d | \#?\d+:?\s+(?:0x|\S+::) | \#\ \./ | \.\.\.\ \d+\ (?:more|common)
    | Caused\ by | Suppressed: | stack\ backtrace | Stack\ [Tt]race | goroutine\ \d | created\ by | [\w./*()-]+\(.*\)$
    | \[signal | E(?:\s|$) | --> | \d*\s*[|│] | >\s*\d+\s*\| | =\ (?:note|help) | [~^]+\s*$ | [+-]\s | @@
    | (?i:expected|received|actual|left|right|got|want|but\ was|diff)\b )""",
    re.VERBOSE,
)
_TRACEBACK = "Traceback (most recent call last)"


def indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def of_failure(corpus: Corpus, line: Line) -> list[Line]:
    """Most telling first: the line itself, then outwards."""
    above = _python_frames(corpus, line) or _pytest_lead(corpus, line)
    below = _continuation(corpus, line)
    if _TRACEBACK in line.text:  # Python puts the exception last, and the frame that raised it just before.
        end = next(corpus.after(below[-1] if below else line, 1), None)
        return [*([end] if end and end.text else []), *reversed(below), line]
    return [line, *above[:2], *below, *above[2:]]


def body(corpus: Corpus, line: Line) -> list[Line]:
    """What is indented under a definition, or the paragraph under a heading."""
    is_heading = line.text.startswith("#") and not line.text.startswith("#define")
    lines: list[Line] = []
    for each in corpus.after(line, 40):
        if not each.text:
            if is_heading and lines:
                break
        elif is_heading or indent(each) > indent(line) or each.text.lstrip().startswith((")", "{")):
            lines.append(each)
        else:
            break
    return lines


def _continuation(corpus: Corpus, line: Line) -> list[Line]:
    lines: list[Line] = []
    blanks, previous = 0, line
    for each in corpus.after(line, _MOST_LINES):
        if not each.text:
            if (blanks := blanks + 1) > 2:
                break
            continue
        is_announced = previous is line and line.text.endswith(":")
        if not (indent(each) > indent(line) or _FRAME.match(each.text) or is_announced):
            break
        lines.append(each)
        blanks, previous = 0, each
    return lines


def _python_frames(corpus: Corpus, line: Line) -> list[Line]:
    lines = []
    for each in corpus.before(line, _MOST_LINES):
        lines.append(each)
        if _TRACEBACK in each.text:
            return lines
        if each.text and indent(each) <= indent(line):
            break
    return []


def _pytest_lead(corpus: Corpus, line: Line) -> list[Line]:
    """The `E` lines above this one, and the `>` line that failed."""
    lines = []
    for each in corpus.before(line, 40 if line.text.startswith("E ") else 0):
        if each.text.startswith(("E", ">")):
            lines.append(each)
        if not each.text.startswith(("E", " ")):
            break
    return lines
