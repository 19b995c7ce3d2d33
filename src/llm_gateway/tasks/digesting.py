"""Decides whether a command's output gives way to a digest, and saves the output that does.

Claude waits for this after every long command, so the digest is imported only once it is needed.
"""

import os
import re
from pathlib import Path
from typing import IO

from ..claude import showing
from ..settings import Settings, load
from ..shell.purpose import RAW, Purpose, means_raw, understand
from ..sizes import human
from ..storage import outputs

SHORT = 3_000
MIN_CHARS = 500
MAX_CHARS = 5_000
# Where Claude would have seen every line, a digest may cost it a second look, so it has to save a good deal.
_WORTHWHILE_SHARE = 0.7

_CLOSING = re.compile(rb"^\[llm-gateway: .* lines left out\. ", re.MULTILINE)
_JSON_START = re.compile(rb'[\s\[]*(?:\{\s*)?"|\s*\[[\s\[]*-?[\d.]+\s*,')


def replacement(
    command: str, status: int, output: IO[bytes], settings: Settings, max_chars: int = MAX_CHARS
) -> str | None:
    """What Claude is to get in place of the output of its shell text. None leaves the output alone."""
    start = _beginning(output, showing.READ_BYTES + 1)
    if is_raw() or _chars(start) <= SHORT or _is_json(start, output):
        return None
    line = understand(command, settings.condense_commands)
    shown = showing.shown(start, status, line.last_program)
    is_cut_failure = shown.is_cut and showing.counts_as_failure(status, line.last_program)
    is_routine = line.purpose == Purpose.ROUTINE and not _CLOSING.search(start)
    if line.purpose == Purpose.WANTED or not (is_routine or is_cut_failure) or shown.chars < MIN_CHARS:
        return None
    path = outputs.new_path(settings.outputs_dir)
    text, size = _digest(output, status, path, min(max_chars, shown.chars), may_have_failed=line.hides_failure)
    if len(text) > shown.chars * (1 if shown.is_cut else _WORTHWHILE_SHARE):
        return None
    try:
        outputs.save(output, size, path)
    except OSError:
        return None  # Without the copy, what a digest leaves out would be lost.
    return text


def condensed(output: IO[bytes], status: int, max_chars: int) -> str | None:
    """The digest of any output that is longer than `max_chars`. Raises OSError if the output cannot be saved."""
    if _chars(_beginning(output, 4 * max_chars + 1)) <= max_chars:  # A character has at most four bytes.
        return None
    path = outputs.new_path(load().outputs_dir)
    text, size = _digest(output, status, path, max_chars, may_have_failed=False)
    outputs.save(output, size, path)
    return text


def is_raw() -> bool:
    return means_raw(os.environ.get(RAW, ""))


def _beginning(output: IO[bytes], size: int) -> bytes:
    size = min(size, output.seek(0, os.SEEK_END))
    output.seek(0)
    return output.read(size)


def _chars(data: bytes) -> int:
    return len(data.decode(errors="replace"))


def _is_json(start: bytes, output: IO[bytes]) -> bool:
    """Judged by its two ends, since it may be too large to parse."""
    output.seek(-100, os.SEEK_END)
    return bool(_JSON_START.match(start)) and output.read(100).rstrip().endswith((b"}", b"]"))


def _digest(output: IO[bytes], status: int, path: Path, max_chars: int, *, may_have_failed: bool) -> tuple[str, int]:
    """Also the size of the output that it stands for."""
    from ..evidence.digest import digest

    size = output.seek(0, os.SEEK_END)
    room = max_chars - len(_closing(status, size, size, size, path)) - 1  # There are no more lines than bytes.
    output.seek(0)
    found = digest(output, failed=status != 0 or may_have_failed, max_chars=room)
    return f"{found.text.rstrip()}\n{_closing(status, found.lines - found.shown, found.lines, size, path)}", size


def _closing(status: int, left_out: int, lines: int, size: int, path: Path) -> str:
    outcome = f"exit status {status}, " if status else ""
    kept = "Whole output"
    if size > outputs.MAX_BYTES:
        kept = f"The first and last {human(outputs.MAX_BYTES // 2)} of {human(size)}"
    return f"[llm-gateway: {outcome}{left_out:,} of {lines:,} lines left out. {kept}: {path} ]\n"
