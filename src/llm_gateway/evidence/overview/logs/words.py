"""Cuts log lines into words. Each step takes many lines at once, which is several times quicker."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ... import clean

MOST_WORDS = 80
"""The rest of a line counts as one more."""
_LONGEST_LINE = 1600

_PUNCTUATION = " =,;()[]{}<>\"'|\t:"
_BLANKS = bytes.maketrans(_PUNCTUATION[:-1].encode(), b" " * len(_PUNCTUATION[:-1]))
# Not those of a URL, nor of a time or an IPv6 address, which have two or more between short numbers.
_COLON = re.compile(
    r":(?!//|[0-9a-f]{0,4}:[0-9a-f:])"
    r"(?!(?:(?<=::)|(?<=:\w:)|(?<=:\w\w:)|(?<=:\w{3}:)|(?<=:\w{4}:))[0-9a-f]{1,4}\b)"
)
_NUMBER = re.compile(r"[a-f]*+[0-9][0-9a-f]*+")
_VALUE = re.compile(r"[0-9/@]").search
_WORD = re.compile(r"\S+")

# A request's query, referrer and user agent. With its punctuation disguised, each is one word.
_QUERY = re.compile(r" (/[^\s=]*+=\S*+)(?= HTTP/)")
_CLIENT = re.compile(r'(" \d{3} \S+ )"([^"\n]*)" "([^"\n]*)"')
_DISGUISES = "".join(chr(0xF0000 + ord(each)) for each in _PUNCTUATION)
_DISGUISE, _UNDISGUISE = str.maketrans(_PUNCTUATION, _DISGUISES), str.maketrans(_DISGUISES, _PUNCTUATION)

_FRAMES = re.compile(
    r"""\n[ \t]+(?:
        at\ (?:\S+\ ?\(.*\)(?:\ ~?\[.*\]|\ in\ .*)?|(?:async\ |new\ )?\S+(?:\ \[as\ \w+\])?(?:\ \(.*\)|:\d+:\d+))$
        | \.\.\.\ \d+\ (?:more|common\ frames\ omitted)$
        | File\ ".*",\ line\ \d+.*(?:\n\ {4,}(?!File\ ")\S.*)*
    )""",
    re.VERBOSE | re.MULTILINE,
)


def messages(text: str) -> tuple[str, int]:
    """The lines without their times, and empty where a stack frame stood. Also how many of those there were."""
    if max(map(len, lines := text.split("\n"))) > _LONGEST_LINE:
        text = "\n".join(clean.excerpt(line, _LONGEST_LINE, None) for line in lines)
    frames = 0

    def emptied(found: re.Match[str]) -> str:
        nonlocal frames
        frames += (count := found[0].count("\n"))
        return "\n" * count

    text = _FRAMES.sub(emptied, "\n" + clean.without_inner_stamps(clean.bare(text), "<time>"))[1:]
    text = _QUERY.sub(lambda found: f" {_as_word(found[1])}", text)
    return _CLIENT.sub(lambda found: f'{found[1]}"{_as_word(found[2])}" "{_as_word(found[3])}"', text), frames


def spaced(text: str) -> str:
    """With a space for each mark between words, so that every word stays where it was."""
    return _COLON.sub(" ", text.encode(errors="replace").translate(_BLANKS).decode())


def numberless(text: str) -> str:
    return _NUMBER.sub("0", text)


def fixed(words: Sequence[str]) -> tuple[str | None, ...]:
    """None for each word that is a value by its look: a number, an id, an address or a path."""
    return tuple([None if _VALUE(word) else word for word in words])


def undisguised(text: str) -> str:
    return text.translate(_UNDISGUISE)


def filled(message: str, marks: dict[int, str]) -> str:
    """With marks in place of the words at those positions."""
    spans = [found.span() for found in _WORD.finditer(spaced(message))]
    if len(spans) > MOST_WORDS:
        spans[MOST_WORDS:] = [(spans[MOST_WORDS][0], len(message))]
    for position in sorted(marks, reverse=True):
        start, end = spans[position]
        message = message[:start] + marks[position] + message[end:]
    return " ".join(undisguised(message).split())


@lru_cache(4096)
def _as_word(text: str) -> str:
    return text.translate(_DISGUISE) or "-"
