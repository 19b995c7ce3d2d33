"""Decides whether a command's output gives way to a digest, and to which kind. Saves the output that does.

Claude waits for this after every long command, so the selection is imported only once it is needed.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING

from .. import settings
from ..claude.showing import Shown
from ..documents.plain import plain
from ..sizes import human
from ..storage import outputs
from .command import Command
from .subtraction import Remainder, subtract

if TYPE_CHECKING:
    from .selection import Selector

SHORT = 3_000
"""Output of up to this many bytes is not even looked at."""
MIN_CHARS = 500
RUN_CHARS = 5_000

_MOST_CHARS = 10_000
_WORTHWHILE_SHARE = 0.7
_MOST_SUBTRACTED_BYTES = 500_000


@dataclass
class _Output:
    file: IO[bytes]
    size: int
    status: int
    copy: Path
    """Where it will be saved."""

    @cached_property
    def start(self) -> str:
        """All of any output that Claude would have seen whole."""
        return _start(self.file, min(self.size, _MOST_SUBTRACTED_BYTES))

    @cached_property
    def remainder(self) -> Remainder:
        return subtract(self.start)


def for_claude(command: Command, status: int, file: IO[bytes], shown: Shown, folder: Path) -> str | None:
    """What Claude is to get in place of what Claude Code would have `shown`. None leaves the output alone."""
    if command.is_raw or (command.asks_for_text and not (shown.is_cut and shown.is_failure)):
        return None
    output = _Output(file, file.seek(0, os.SEEK_END), status, outputs.new_path(folder))
    if not shown.is_cut:
        text = _closed(output.remainder, output)
        text = text if len(text) <= len(shown.text) * _WORTHWHILE_SHARE else ""
    else:
        text = _in_place_of_a_cut(output, shown, with_start=command.asks_for_text)
    if not text:
        return None
    try:
        outputs.save(file, output.size, output.copy)
    except OSError:
        return None  # Without the copy, what a digest leaves out would be lost.
    return text


def for_run(status: int, file: IO[bytes], shown: Shown, max_chars: int) -> str | None:
    """The digest of any output that is longer than `max_chars`. Raises OSError if the output cannot be saved."""
    if len(_start(file, 4 * max_chars + 1)) <= max_chars:  # A character has at most four bytes.
        return None
    output = _Output(file, file.seek(0, os.SEEK_END), status, outputs.new_path(settings.load().outputs_dir))
    text = _all_but_noise(output, shown, max_chars) or _selected(_selector(output, shown, max_chars), output)
    outputs.save(file, output.size, output.copy)
    return text


def _in_place_of_a_cut(output: _Output, shown: Shown, *, with_start: bool) -> str:
    if (max_chars := min(_MOST_CHARS, len(shown.text))) < MIN_CHARS:
        return ""
    if text := _all_but_noise(output, shown, max_chars):
        return text
    selector = _selector(output, shown, max_chars)
    # Of a success that is no build, the start is as good as what we would pick, and Claude Code saves the rest itself.
    if shown.is_failure or selector.finds_failure or _is_noisy(output):
        return _selected(selector, output, with_start=with_start)
    return ""


def _is_noisy(output: _Output) -> bool:
    return len(output.remainder.text) <= len(output.start) * _WORTHWHILE_SHARE


def _all_but_noise(output: _Output, shown: Shown, max_chars: int) -> str:
    """Empty if that is too long."""
    if output.size > _MOST_SUBTRACTED_BYTES or len(uncoloured := plain(output.remainder.text)) > max_chars:
        return ""
    from .secrets import SecretMask

    text = _closed(output.remainder._replace(lines=SecretMask(shown.text).masked(uncoloured).split("\n")), output)
    return text if len(text) <= max_chars else ""


def _selector(output: _Output, shown: Shown, max_chars: int) -> "Selector":
    from .secrets import SecretMask
    from .selection import Selector

    room = max_chars - len(_closing(output, output.size, output.size)) - 1  # There are no more lines than bytes.
    return Selector(output.file, SecretMask(shown.text), room)


def _selected(selector: "Selector", output: _Output, *, with_start: bool = False) -> str:
    chosen = selector.select(failed=output.status != 0, with_start=with_start)
    return f"{chosen.text.rstrip()}\n{_closing(output, chosen.lines - chosen.shown, chosen.lines)}"


def _start(file: IO[bytes], size: int) -> str:
    size = min(size, file.seek(0, os.SEEK_END))
    file.seek(0)
    return file.read(size).decode(errors="replace")


def _closed(remainder: Remainder, output: _Output) -> str:
    what = f", all noise{f': {remainder.passed}' if remainder.passed else ''}"
    closing = _closing(output, remainder.left_out, remainder.total, what)
    return "\n".join([*remainder.lines, closing])


def _closing(output: _Output, left_out: int, lines: int, what: str = "") -> str:
    outcome = f"exit status {output.status}, " if output.status else ""
    kept = "Whole output"
    if output.size > outputs.MAX_BYTES:
        kept = f"The first and last {human(outputs.MAX_BYTES // 2)} of {human(output.size)}"
    return f"[llm-gateway: {outcome}{left_out:,} of {lines:,} lines left out{what}. {kept}: {output.copy} ]\n"
