"""Text without what could stand inside a word, and so hide it from a search or from masking."""

import re

COLOUR = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")

# UTF-16 that PowerShell has added to a UTF-8 log, and the padding that a crash or a rotation leaves.
_WIDE_OR_PADDING = re.compile(r"(?:[^\0]\0){2,}+|\0{2,}+|(?<![^\n])\0")


def plain(text: str) -> str:
    return COLOUR.sub("", without_nuls(text))


def without_nuls(text: str) -> str:
    """A single NUL between words stays, since it keeps them apart."""
    return _WIDE_OR_PADDING.sub(lambda found: found[0].replace("\0", ""), text) if "\0" in text else text
