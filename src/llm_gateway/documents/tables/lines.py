"""Reads text a line at a time, and never more than a row may hold."""

from collections.abc import Iterator
from typing import TextIO

from ...errors import TooLargeError

MAX_ROW_CHARS = 10_000_000
MAX_ROW_COMMAS = 500_000
"""Each may start a value, which takes a hundred times its length in memory."""


def of(name: str, text: TextIO) -> Iterator[str]:
    """From the start, each with its line end."""
    text.seek(0)
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARS + 1), ""), 1):
        if is_too_big(line):
            raise too_big(f"Line {number:,} of {name}")
        yield line


def is_too_big(row: str) -> bool:
    return len(row) > MAX_ROW_CHARS or (len(row) > MAX_ROW_COMMAS and row.count(",") > MAX_ROW_COMMAS)


def too_big(what: str) -> TooLargeError:
    return TooLargeError(
        f"{what} is past the limit for a row: {MAX_ROW_CHARS:,} characters, or {MAX_ROW_COMMAS:,} commas. "
        "Shorten or split it."
    )
