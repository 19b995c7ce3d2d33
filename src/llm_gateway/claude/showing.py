"""How much of a command's output Claude Code shows to Claude. Measured on version 2.1."""

import os
import re
from collections.abc import Iterable
from typing import IO, NamedTuple

from .config import Source

_DEFAULT_BYTES = 30_000
_LEAST_SETTING, _MOST_SETTING, _MOST_VARIABLE = 4_000, 128_000, 150_000
_FAILURE_CHARS = 10_000
_FAILURE_GRACE = 1_024  # A failure that is only this much longer, with its heading, is not cut.
_PREVIEW_CHARS = 2_000
_PREVIEW_WRAPPER_CHARS = 260  # Its tags, its headings and the path of a saved copy.
_CUT_NOTE_CHARS = 40

_SAYS_NO_WITH_1 = re.compile(r"(?:\w+=\S* +)*(?:[ef]?grep|rg|find|diff|test|\[|git(?: -\S+(?: \S+)??)* (?:diff|grep)) ")


class Limits(NamedTuple):
    read: int = _DEFAULT_BYTES
    """The bytes that it reads of any output."""
    inline: int = _DEFAULT_BYTES
    """A success with more is shown as a preview."""


class Shown(NamedTuple):
    text: str
    is_cut: bool
    is_failure: bool

    @property
    def chars(self) -> int:
        """With what Claude Code says about a cut."""
        return len(self.text) + self.is_cut * (_CUT_NOTE_CHARS if self.is_failure else _PREVIEW_WRAPPER_CHARS)


def limits(sources: Iterable[Source]) -> Limits:
    """The first of the sources to have the setting decides, and any setting goes before the variable."""
    for _, settings in sources:
        if type(chosen := settings.get("bashOutputMaxChars")) is int:
            return Limits(size := min(max(chosen, _LEAST_SETTING), _MOST_SETTING), size)
    variable = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    size = min(int(variable), _MOST_VARIABLE) if variable.isdecimal() and int(variable) else _DEFAULT_BYTES
    return Limits(size, min(size, _DEFAULT_BYTES))


def shown(output: IO[bytes], status: int, last_command: str, within: Limits) -> Shown:
    output.seek(0)
    start = output.read(within.read + 1)
    text = start[: within.read].decode(errors="replace")
    if status == 0 or (status == 1 and _SAYS_NO_WITH_1.match(last_command)):
        is_cut = len(start) > within.inline
        return Shown(text[:_PREVIEW_CHARS] if is_cut else text, is_cut, is_failure=False)
    if len(f"Exit code {status}\n{text.strip()}") <= _FAILURE_CHARS + _FAILURE_GRACE:
        return Shown(text, len(start) > within.read, is_failure=True)
    return Shown(text[: _FAILURE_CHARS // 2] + text[-_FAILURE_CHARS // 2 :], is_cut=True, is_failure=True)
