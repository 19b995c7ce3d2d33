"""How much of a command's output Claude Code shows to Claude. Measured on version 2.1."""

import os
from typing import NamedTuple

READ_BYTES = 30_000
_FAILURE_CHARS = 10_000
_PREVIEW_CHARS = 2_000
_PREVIEW_WRAPPER_CHARS = 260  # Its tags, its headings and the path of a saved copy.
_CUT_NOTE_CHARS = 40

_SAY_NO_WITH_1 = ("grep", "rg", "find", "diff", "test", "[")


class Shown(NamedTuple):
    chars: int
    is_cut: bool


def shown(start: bytes, status: int, last_program: str) -> Shown:
    """`start` is the output, or more than `READ_BYTES` of it."""
    limit = _read_limit()
    chars, is_unread = len(start[:limit].decode(errors="replace")), len(start) > limit
    if counts_as_failure(status, last_program):
        return Shown(min(chars, _FAILURE_CHARS), is_unread or chars > _FAILURE_CHARS)
    return Shown(min(chars, _PREVIEW_CHARS) if is_unread else chars, is_unread)


def in_all(start: bytes, status: int, last_program: str) -> int:
    """The characters shown, with what Claude Code says about a cut."""
    chars, is_cut = shown(start, status, last_program)
    return chars + is_cut * (_CUT_NOTE_CHARS if counts_as_failure(status, last_program) else _PREVIEW_WRAPPER_CHARS)


def counts_as_failure(status: int, last_program: str) -> bool:
    return status != 0 and not (status == 1 and last_program in _SAY_NO_WITH_1)


def _read_limit() -> int:
    """The user can lower it. Raising it shows Claude no more characters."""
    chosen = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    return min(int(chosen) or READ_BYTES, READ_BYTES) if chosen.isdecimal() else READ_BYTES
