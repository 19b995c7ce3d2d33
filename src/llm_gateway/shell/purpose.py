"""Tells from a command line what its output is for. Pure, and in doubt it errs towards leaving the output alone."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import dropwhile
from typing import NamedTuple

from . import catalog
from .patterns import after
from .syntax import Call, calls

RAW = "LOCAL_LLM_RAW"
_MAX_WRAPPERS = 16


class Purpose(IntEnum):
    """The outputs of a line's commands cannot be told apart, so the highest among them is that of the line."""

    QUIET = 0
    ROUTINE = 1
    """A build, test, lint or install."""
    UNKNOWN = 2
    WANTED = 3
    """It was asked for as it is."""


class CommandLine(NamedTuple):
    purpose: Purpose
    hides_failure: bool = False
    """It can exit with 0 though its work has failed, as with `|| true`."""
    last_program: str = ""


def means_raw(value: str) -> bool:
    return value.strip().lower() not in ("", "0", "false", "no", "off")


def understand(text: str, routine: Sequence[str] = ()) -> CommandLine:
    """`routine` are the user's additions to the catalog."""
    try:
        found = calls(text)
    except ValueError:
        return CommandLine(Purpose.WANTED if f"{RAW}=" in text else Purpose.UNKNOWN)
    settings = (word.partition("=") for call in found for word in call.words)
    if any(name == RAW and means_raw(value) for name, _, value in settings):
        return CommandLine(Purpose.WANTED)
    parts = list(_printing(found, routine))
    return CommandLine(
        max((part.purpose for part in parts), default=Purpose.QUIET),
        any(part.hides_failure for part in parts),
        found[-1].words[0] if found else "",
    )


def _printing(found: list[Call], routine: Sequence[str]) -> Iterator[CommandLine]:
    """One for each pipeline whose output is seen."""
    piped: CommandLine | None = None
    for call in found:
        part = _command(call.words, routine)
        if piped is not None and _passes_on(call.words):
            part = piped
        elif piped is not None and piped.purpose > Purpose.QUIET and part.purpose != Purpose.ROUTINE:
            part = CommandLine(Purpose.WANTED)  # A filter has chosen what to show.
        if part.purpose > Purpose.QUIET and not call.sets_status:
            part = part._replace(hides_failure=True)
        piped = part if call.is_piped else None
        # A build whose output goes to a file still shows its errors.
        if not call.is_piped and (not call.is_diverted or part.purpose == Purpose.ROUTINE):
            yield part


def _passes_on(words: Sequence[str]) -> bool:
    return words[0] == "tee" or tuple(words) == ("cat",)


def _command(words: Sequence[str], routine: Sequence[str]) -> CommandLine:
    lists = (
        (catalog.SILENT, Purpose.QUIET),
        (catalog.SHOWING, Purpose.WANTED),
        (routine, Purpose.ROUTINE),
        (catalog.MIXED, Purpose.UNKNOWN),
        (catalog.ROUTINE, Purpose.ROUTINE),
        (catalog.QUIET, Purpose.QUIET),
    )
    for _ in range(_MAX_WRAPPERS):
        if not (words := list(dropwhile(_is_assignment, words))):
            return CommandLine(Purpose.QUIET)
        for patterns, purpose in lists:
            if after(patterns, words) is not None:
                return CommandLine(purpose)
        if script := after(catalog.SHELLS, words):
            return understand(script[0], routine)
        if not (inner := _unwrapped(words)):
            return CommandLine(Purpose.WANTED if words == ["env"] else Purpose.UNKNOWN)
        if words[0] == "ssh":
            return understand(" ".join(inner), routine)
        words = inner
    return CommandLine(Purpose.UNKNOWN)


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _unwrapped(words: Sequence[str]) -> Sequence[str]:
    for wrapper in catalog.WRAPPERS:
        if (rest := after([wrapper.pattern], words)) is None:
            continue
        position, operands = 0, wrapper.operands
        while position < len(rest) and ((is_option := rest[position].startswith("-")) or operands):
            operands -= not is_option
            position += 2 if rest[position] in wrapper.valued.split() else 1
        return rest[position:]
    return ()
