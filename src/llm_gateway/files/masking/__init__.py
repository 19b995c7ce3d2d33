"""Puts an ellipsis in place of each secret in a text. Lines stay as many as they were, and where they were.

Mask a text after its colour codes are gone, and before any of it is cut: half a secret is no longer recognised.
"""

from collections.abc import Iterable, Iterator

from . import assignments, formats, keys

MASK = "…"

_WINDOW = 1_000_000


def mask(text: str) -> str:
    return _masked(text, 0, len(text))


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


def _masked(text: str, start: int, end: int) -> str:
    """That part of the text. The rest is there to tell what is secret in it."""
    # One byte for each character keeps positions true in lower case too, and is the quickest to search.
    plain = text.encode("ascii", "replace").decode()
    kept: list[str] = []
    for first, last in sorted([*keys.find(plain), *formats.find(plain), *assignments.find(plain)]):
        if start <= first < end:
            kept += text[start:first], MASK
        if first < end:
            start = max(start, last)
    return "".join([*kept, text[start:end]])
