"""Puts an ellipsis in place of each secret in a text. Lines stay as many as they were, and where they were.

Mask a text before any of it is cut: half a secret is no longer recognised.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import assignments, colours, formats, keys
from .keys import Span
from .known import Known

MASK = "…"

_WINDOW = 1_000_000


def mask(text: str, known: Known | None = None) -> str:
    return _masked(text, 0, len(text), known)


def quoted(text: str, width: int) -> str:
    """The start of a user's text, for a message."""
    return repr(mask(text[: width + keys.REACH])[:width])


def mask_between(before: str, text: str, after: str) -> str:
    """Masks a part of a longer text, given up to `keys.REACH` characters on either side."""
    return _masked(before + text + after, len(before), len(before) + len(text))


def mask_stream(pieces: Iterable[str]) -> Iterator[str]:
    """The masked text in bounded memory, wherever it was split. It comes back split elsewhere."""
    text, start = "", 0
    for piece in pieces:
        text += piece
        if len(text) - start >= _WINDOW + keys.REACH:
            end = len(text) - keys.REACH
            yield _masked(text, start, end)
            start = min(end, keys.REACH)
            text = text[end - start :]
    yield _masked(text, start, len(text))


def find(text: str, known: Known | None = None) -> list[Span]:
    """Where the secrets are, in order and without overlaps."""
    bare, place = colours.without(text)
    # One byte for each character keeps positions true in lower case too, and is the quickest to search.
    plain = bare.encode("ascii", "replace").decode()
    lower = plain.lower()
    found = [*keys.find(plain), *formats.find(plain), *assignments.find(plain, lower)]
    if "value" in lower:
        from . import pairs  # A digest has no time to compile patterns that it does not need.

        found += pairs.find(plain, lower)
    spans: list[Span] = []
    for start, end in sorted([*found, *(known.find(bare) if known else ())]):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif start < end:
            spans.append((start, end))
    return [(place(start), place(end - 1) + 1) for start, end in spans]


def replaced(text: str, spans: Iterable[Span], stand_in: Callable[[str], str]) -> str:
    """The spans are in order. `stand_in` is given the text of each."""
    pieces, copied = list[str](), 0
    for start, end in spans:
        pieces += text[copied:start], stand_in(text[start:end])
        copied = end
    return "".join([*pieces, text[copied:]])


def in_each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a value of JSON, with every string in it changed."""
    if isinstance(value, dict):
        return {key: in_each_text(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [in_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _masked(text: str, start: int, end: int, known: Known | None = None) -> str:
    """That part of the text. The rest is there to tell what is secret in it."""
    kept: list[str] = []
    for first, last in find(text, known):
        if start <= first < end:
            kept += text[start:first], MASK
        if first < end:
            start = max(start, last)
    return "".join([*kept, text[start:end]])
