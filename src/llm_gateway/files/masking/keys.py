"""Finds the body of a private key, also where a log has put a prefix on each line, or has lost one of its ends."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

REACH = 64_000
"""No key is longer, with its prefixes."""

_GAP = 2000  # Between two lines of a key: the longest prefix, or a few lines from another thread.
_MARKER = re.compile(r"(?:(BEGIN)|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?|(Private-Lines:)|Private-MAC:")
# JSON may escape a slash or a plus. The n of an escaped line end is no part of what follows it.
_BASE64 = r"(?:(?<!\\)[A-Za-z0-9+/]|\\/|\\u002[bB])"
_RUN = re.compile(rf"{_BASE64}{{16,}}+=*")
_LAST_RUN = re.compile(rf"""({_BASE64}++=*+)(?:(?=[\s"'\\<]|---|$)|())""")
_NEXT_LINE = re.compile(r'(?:.*?(?:[\r\n]++|(?:\\r)?\\n(?!")))?([^\r\n]*)')

Span = tuple[int, int]


def may_be_in(text: str) -> bool:
    return "PRIVATE KEY" in text or "Private-" in text


def find(text: str) -> Iterator[Span]:
    if not may_be_in(text):
        return
    for before, after in pairwise([None, *_MARKER.finditer(text), None]):
        start, end = before.end() if before else 0, after.start() if after else len(text)
        is_opened, is_closed = bool(before and before.lastindex), bool(after and not after.lastindex)
        body = []
        if is_opened:
            body = list(_adjacent(_runs(text, start, min(end, start + REACH)), start))
        if is_closed:
            rest = _runs(text, max(body[-1][1] if body else start, end - REACH), end)
            body += sorted(_adjacent(reversed(list(rest)), end))
        if body:
            yield from body
            yield from _short_last_line(text, body[-1], end, is_closed=is_closed)


def _runs(text: str, start: int, end: int) -> Iterator[Span]:
    for run in _RUN.finditer(text, start, end):
        # Paths, hashes and long names use the same alphabet, but have few capitals.
        if 8 * sum(map(str.isupper, run[0])) > len(run[0]) and (len(run[0]) >= 40 or not run[0].isalpha()):
            yield run.span()


def _adjacent(runs: Iterable[Span], marker: int) -> Iterator[Span]:
    """Those that lead on from the marker, in either direction."""
    previous = marker, marker
    for run in runs:
        if max(run[0] - previous[1], previous[0] - run[1]) > _GAP:
            return
        yield (previous := run)


def _short_last_line(text: str, previous: Span, end: int, *, is_closed: bool) -> Iterator[Span]:
    """Too short to tell by its look. It is what the next line has that the line before did not."""
    line = _NEXT_LINE.match(text, previous[1], min(end, previous[1] + _GAP))
    assert line
    prefix = text[max(0, previous[0] - len(line[1])) : line.start(1)]
    for run in _LAST_RUN.finditer(text, *line.span(1)):
        word = run[1]
        is_ordinary = re.fullmatch(r"\d+Z?" if is_closed else r"\d+Z?|[A-Z]?[a-z\d/]+|[A-Z]+", word)
        if run[2] is None and not is_ordinary and word not in prefix:
            yield run.span()
