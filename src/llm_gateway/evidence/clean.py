"""What is noise in a line: colour codes, timestamps, control characters."""

import re
import unicodedata

ELLIPSIS = "…"

# Colour codes that some tool has spelt out, and the escape sequences that are not colours.
_ESCAPES = r"(?:\^\[|\\x1b|\\u001b|\\033|␛)\[[0-9;]*[mK]|\x1b\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\)|\x1b[()][0-9A-Z]"
_SPELLINGS = "^[", "\\x1b", "\\u001b", "\\033", "␛"
_SPELT = re.compile(_ESCAPES)
_UNSHOWABLE = re.compile(
    rf"(?:{_ESCAPES}|[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff])+"
)
_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1f\x85\u2028\u2029]")

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? "
# Zones are named one by one, since a level such as ERR or WARN may stand in the same place.
_ZONE = r"Z| ?[+-]\d\d:?\d\d(?: UTC)?| (?:UTC|GMT|[ECMP][SD]T|[CEW]ES?T|A[CEW][SD]T|NZ[SD]T|[BIJK]ST|MSK|HKT|SGT)\b"
_CLOCK = rf"\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M\b)?(?:{_ZONE})?"
# 2026-12-06T04:00:00Z, 06/Dec/2026:04:00:00 +0000, 06-Dec-2026 04:00:00, 12/6/2026 4:00:00 AM, 26/12/06 04:00:00
_DATED = (
    rf"\d(?:\d{{3}}[-/.]\d\d[-/.]\d\d(?:[T_]|,?  ?| - )"
    rf"|\d?(?:[-/.]\d\d?[-/.](?:\d\d){{1,2}}|[-/ ]{_MONTH}[-/ ]\d{{4}})(?::|,? )){_CLOCK}"
)
# Dec  6 04:00:00, Dec 06 04:00:00 2026, Dec 06, 2026 4:00:00 AM
_MONTH_FIRST = rf"{_MONTH}  ?\d\d?(?:,? \d{{4}},? {_CLOCK}| {_CLOCK}(?: (?:19|20)\d\d\b)?)"
_ON_WEEKDAY = rf"{_WEEKDAY}(?:{_DATED}|{_MONTH_FIRST})"
# Seconds or milliseconds since 1970. With neither a fraction, brackets nor a level, the number may be an id.
_EPOCH = r"1\d{9}(?:\.\d+|(?:\d{3})?(?=\]| +\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)))"
_STAMP = rf"(?:{_DATED}|(?:\d\d-\d\d )?{_CLOCK}|{_EPOCH}|{_MONTH_FIRST}|{_ON_WEEKDAY})"
_BUILD_STEP = r"#\d+ \d+\.\d+(?: |$)"
# `gh run view --log` puts the job and the step before each timestamp.
# Docker puts the step and its seconds before each line. Starting with a literal makes the search many times quicker.
_LEADING_STAMP = re.compile(
    rf"\n(?:[^\t\n]{{0,200}}+\t[^\t\n]*+\t(?=\ufeff?{_DATED} ))?\ufeff?"
    rf"(?:(?:(?=[\dA-W]){_STAMP}|\[{_STAMP}\]|\[ *\d+\.\d{{3,}}\])(?:[ \t]|$)(?:{_BUILD_STEP})?|{_BUILD_STEP})",
    re.MULTILINE,
)
_INNER_STAMPS = re.compile(_ON_WEEKDAY), re.compile(_DATED)  # Apart, each is found by its first character.
_ANY_STAMP = (
    rf"(?:^(?:\[|[IWEF]\d{{4}} )?({_STAMP})|\b({_ON_WEEKDAY}|{_DATED})"
    r'|\b(?:ts|time|timestamp)"?[=:] ?(1\d{9}(?:\d{3})?)\b)'
)
_NO_DIGITS = str.maketrans("", "", "0123456789abcdef")


def bare(text: str) -> str:
    """What is ranked: without leading timestamps or escape sequences. Takes one line or many."""
    has_escapes = "\x1b" in text or ("[" in text and any(spelling in text for spelling in _SPELLINGS))
    return _SPELT.sub("", unstamped(text)) if has_escapes else unstamped(text)


def unstamped(text: str) -> str:
    return _LEADING_STAMP.sub("\n", "\n" + text)[1:]


def timeless(text: str) -> str:
    return without_inner_stamps(unstamped(text), "")


def repeat_key(text: str, *, with_times: bool) -> str:
    """Equal for a log's entry and its repeats. Where times are asked for, a line at another time is no repeat."""
    return (text if with_times else timeless(text)).strip()


def without_inner_stamps(text: str, mark: str) -> str:
    for stamp in _INNER_STAMPS if ":" in text else ():
        text = stamp.sub(mark, text)
    return text


def first_stamp(text: str) -> str | None:
    """As it is written. An epoch counts where it starts a line, or has the name of a time."""
    found = re.search(_ANY_STAMP, text, re.MULTILINE)
    return found[found.lastindex or 0] if found else None


def shape(text: str) -> str:
    """Lines that are equal in this form differ only in their numbers, hexadecimal ones included."""
    return text.translate(_NO_DIGITS)


def folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def one_line(text: str) -> str:
    """Nothing in it can begin a new line, or disguise the text around it. What is removed leaves an ellipsis."""
    pieces = [piece for piece in _UNSHOWABLE.split(_BREAKS.sub(" ", text)) if piece]
    return ELLIPSIS.join(pieces).rstrip()


def excerpt(text: str, width: int, focus: int | None) -> str:
    """At most `width` characters, among them those around `focus`."""
    if len(text) <= width:
        return text
    if focus is None or focus < width // 2:
        tail = width // 4
        return text[: width - tail - 1] + ELLIPSIS + text[-tail:]
    head = "" if text.startswith(ELLIPSIS) else text[: width // 6]
    room = width - len(head) - 2
    start = max(len(head), min(focus - room * 2 // 5, len(text) - room))
    return head + ELLIPSIS * (start > len(head)) + text[start : start + room] + ELLIPSIS * (start + room < len(text))


def shortened(text: str, width: int) -> str:
    """On one line, with its middle cut out if it is too long."""
    return excerpt(one_line(text), width, None)
