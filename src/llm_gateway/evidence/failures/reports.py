"""Reads the report of one failed test: what went wrong, where, and what it has in common with others."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from . import wording
from .blocks import indent
from .rules import Sign
from .signs import Symptom

_TELLING = frozenset({Sign.FINDING, Sign.FATAL, Sign.ERROR, Sign.ASSERTION})
CAPTURED = re.compile(r"-+ Captured ")
"""Below this, pytest has what the test printed."""
# Lines that announce a message, or that every report of a tool has.
_NO_MESSAGE = re.compile(
    r"\W*$|\s*(?:Traceback \(|Error (?:Trace|Message):|(?:duration_ms|location|failureType|type|stack): "
    r"|stack backtrace)"
)
# A frame, a line of source, or the test's next complaint.
_AFTER_MESSAGE = re.compile(
    r"""\s*(?: at\ | File\ " | ❯\ | \#\ \.?/ | \d+:\ | stack(?:\ backtrace)?: | Stack\ [Tt]race: | note:\ | goroutine
    | >?\s*\d*\s*\| | [\w./-]+\.\w+:\d+(?::\ |$) )""",
    re.VERBOSE,
)
_ASSERTS = re.compile(r"(?i)assert|expect|\bwant|\bgot\b|\bshould\b|not equal|Failure$")
_MARKED_SOURCE = re.compile(r"\s*(?:>(?:\s*\d+ \|)?|Failure/Error:)\s+(\S.*)")
_TEST_FILE = re.compile(r"(?i:(?<![a-z])(?:tests?|specs?)(?![a-z]))|[a-z](?:Tests?|Spec)\b")
_PARAMETERS = re.compile(r"[\[(/].*")
# What a runner puts around a message: Rust's thread, and the quotes of TAP.
_WRAPPING = re.compile(r"""^\s*(?:thread '.*' .*panicked at|error: (["'])(.*)\1$)""", re.MULTILINE)
_MESSAGE_LINES = 4
_LONGEST_MESSAGE = 300


class Report(NamedTuple):
    """Lines are given by their index in the report."""

    message: Sequence[int]
    """The lines that say what went wrong. There is at least one."""
    site: int | None
    """The innermost frame in the user's own code."""
    file: str
    """That of the site."""
    source: int | None
    """The statement that failed, where the tool marks it."""
    kind: str
    likenesses: Sequence[Hashable]
    """Two failures that share any of these have one cause."""
    form: str
    """Of a failed assertion, without what it tested. Empty for any other failure."""
    said: str
    """The message, without the test's name and any place."""
    identity: int
    """Equal only where a tool prints the same failure again."""


def read(name: str, lines: Sequence[str], symptoms: Mapping[int, Symptom]) -> Report | None:
    """None if it says nothing."""
    end = next((index for index, line in enumerate(lines) if line[:1] == "-" and CAPTURED.match(line)), len(lines))
    lines = lines[:end]
    if not (message := _message(lines, symptoms)):
        return None
    own = [
        (index, place)
        for index, line in enumerate(lines)
        if "." in line and (place := wording.place(line)) and not wording.is_library(line)
    ]
    is_innermost_last = lines[message[0]].startswith("E ") or any("Traceback (" in line for line in lines[: message[0]])
    in_order = own[::-1] if is_innermost_last else sorted(own, key=lambda each: each[0] < message[0])
    site, place = in_order[0] if in_order else (None, "")
    file = place.rpartition(":")[0]
    marked = [(i, found[1]) for i, line in enumerate(lines) if (found := _MARKED_SOURCE.match(line))]
    source, statement = marked[-1 if is_innermost_last else 0] if marked else (None, "")
    if is_innermost_last and not marked and site is not None and site + 1 < message[0]:
        source, statement = site + 1, lines[site + 1]

    said = "\n".join(lines[index][:_LONGEST_MESSAGE] for index in message)
    said = wording.without_places(_WRAPPING.sub(r"\2", said))
    if len(name) > 3:
        said = said.replace(name, "")
    identity = hash((name, said, *(place for _, place in own)))
    shape = wording.without_values(said)
    # This errs towards two causes: one shown twice costs a few lines, and one hidden behind another costs a turn.
    likenesses: list[Hashable] = [(wording.without_digits(shape) if statement else shape, place)] if place else []
    form = ""
    if is_assertion(said):
        # Every assertion reads alike. What it tests tells them apart, and failing that, the name of its test.
        subject = wording.without_values(statement) or wording.without_digits(_PARAMETERS.sub("", name))
        likenesses.append((shape, file, subject))
        form = wording.without_names(shape)
    elif not place or _TEST_FILE.search(place):
        likenesses.append(wording.without_numbers(said))
    return Report(message, site, file, source, wording.kind(said), likenesses, form, said, identity)


def is_assertion(said: str) -> bool:
    return bool(_ASSERTS.search(said))


def _message(lines: Sequence[str], symptoms: Mapping[int, Symptom]) -> list[int]:
    if marked := [index for index, line in enumerate(lines) if line.startswith("E  ")]:
        # Of a chain of exceptions, the first is the cause.
        return [index for index in marked if index - marked[0] < _MESSAGE_LINES]
    said = [index for index, line in enumerate(lines) if not _NO_MESSAGE.match(line)]
    telling = [
        index
        for index in said
        if index in symptoms and symptoms[index].sign in _TELLING and not _is_source(lines, index)
    ]
    raised = [index for index in _raised(lines) if index in said]
    start = min([*telling[:1], *raised], default=said[0] if said else None)
    if start is None:
        return []
    message = [start]
    for index in said[said.index(start) + 1 :]:
        line = lines[index]
        if len(message) == _MESSAGE_LINES or index - message[-1] > 2 or _AFTER_MESSAGE.match(line):
            break
        message.append(index)
    # Frameworks wrap many different faults in the same exception.
    roots = [index for index in telling if index > message[-1] and lines[index].lstrip().startswith("Caused by")]
    return message + roots[-1:]


def _raised(lines: Sequence[str]) -> list[int]:
    """The line below Python's first traceback. An exception's name need have no sign of failure."""
    for start, heading in enumerate(lines):
        if "Traceback (" in heading:
            below = range(start + 1, len(lines))
            return [index for index in below if lines[index] and indent(lines[index]) <= indent(heading)][:1]
    return []


def _is_source(lines: Sequence[str], index: int) -> bool:
    return index > 0 and lines[index - 1].lstrip().startswith('File "') and lines[index].startswith("    ")
