"""Masks the lines of a digest, but for those that Claude would have seen without it: a test may be about them."""

from ..documents.plain import plain
from ..evidence.clean import ELLIPSIS
from ..files.masking import mask_between


class SecretMask:
    def __init__(self, seen: str) -> None:
        self._seen = plain(seen)

    def masked(self, text: str, before: str = "", after: str = "") -> str:
        """All are without colour codes. What stands before and after the text helps to tell what is secret in it."""
        pairs = zip(text.split("\n"), mask_between(before, text, after).split("\n"), strict=True)
        return "\n".join(
            line if line == safe or line.strip(f"\r{ELLIPSIS}") in self._seen else safe for line, safe in pairs
        )
