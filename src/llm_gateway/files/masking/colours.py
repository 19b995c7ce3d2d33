"""Colour codes, which may stand anywhere in a secret or its name."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate

# Logs spell the escape character out in many ways.
_ESCAPES = "\x1b[", "\\u001b[", "\\u001B[", "\\x1b[", "\\033[", "\\e[", "^[[", "#033["


def without(text: str) -> tuple[str, Callable[[int], int]]:
    """The text without them, and the way from a character's position in it to that in the text."""
    escapes = [re.escape(each) for each in _ESCAPES if each[0] in text and each in text]
    if not escapes:
        return text, lambda position: position
    parts = re.split(rf"((?:{'|'.join(escapes)})[0-9;]*[mK])", text)

    @cache
    def sums() -> tuple[list[int], list[int]]:
        return list(accumulate(map(len, parts[::2]))), [0, *accumulate(map(len, parts[1::2]))]

    def place(position: int) -> int:
        kept, removed = sums()
        return position + removed[bisect_right(kept, position)]

    return "".join(parts[::2]), place
