"""Asks chardet how a file is encoded. Given a whole log, it would misjudge the few letters that are not ASCII."""

import re

from ..errors import FileRefusedError

SAMPLE = 200_000

_WIDE = "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"
_NARROW = (
    *("utf-8", "mac-roman", "koi8-r", "iso8859-2", "euc-jp", "big5", "gb18030"),
    *(f"cp{page}" for page in (850, 866, 874, 932, 949, *range(1250, 1258))),
)
_HARMLESS = b"\0\a\b\x1b"  # Terminals and crashes leave these in logs, and chardet takes them for signs of a binary.
_MOST_UNPRINTABLE = 0.01
_PLAIN_START = re.compile(rb"(?:\xef\xbb\xbf)?[\t-\r\x1b -~]{16}")


def wide(head: bytes, name: str) -> str | None:
    """UTF-16 or UTF-32, if the file's start is in either. Raises if that shows it to be binary."""
    if b"\0" not in head and head[:2] not in (b"\xff\xfe", b"\xfe\xff"):
        return None
    import chardet

    guess = chardet.detect(head, compat_names=False, include_encodings=(*_WIDE, *_NARROW))
    # Wide text may have been added to a log that is not.
    found = guess["encoding"] if guess["encoding"] in _WIDE and not _PLAIN_START.match(head) else None
    is_known_format = guess["encoding"] is None and guess["mime_type"] != "application/octet-stream"
    text = head.decode(found or "utf-8", "replace").translate(dict.fromkeys(_HARMLESS))
    unprintable = sum(not (each.isprintable() or each.isspace() or each == "\ufeff") for each in text)
    if is_known_format or unprintable > len(text) * _MOST_UNPRINTABLE:
        raise _binary(name)
    return found


def narrow(sample: bytes, name: str) -> str:
    """By the lines that are not ASCII."""
    decoded = sample.decode(errors="replace")
    # UTF-8 with a stray byte, as logs often are, is still UTF-8.
    if decoded.count("\ufffd") * 2 <= len(decoded) - len(decoded.encode("ascii", "ignore")):
        return "utf-8-sig"
    import chardet

    # The line feed keeps a line from the middle of a file from passing for a signature at the start of one.
    sample = b"\n" + sample.translate(None, _HARMLESS)
    guesses = chardet.detect_all(sample, ignore_threshold=True, compat_names=False, include_encodings=_NARROW)
    # A few accented letters fit several code pages about as well, and the Western one is by far the most common.
    best = max(guesses, key=lambda guess: guess["confidence"] * (2 if guess["encoding"] == "cp1252" else 1))
    if best["encoding"] is None:
        raise _binary(name)
    return best["encoding"]


def _binary(name: str) -> FileRefusedError:
    return FileRefusedError(name, "binary", "Give a text file, or convert it to one.")
