"""Matches a command's words against the patterns that `catalog` describes."""

import posixpath
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase


def after(patterns: Iterable[str], words: Sequence[str]) -> Sequence[str] | None:
    """The words that follow the first pattern to match, or None."""
    names = {words[0], posixpath.basename(words[0])}
    if "/" in words[0]:
        names |= {path := posixpath.normpath(words[0]), f"./{path}"}
    for pattern in patterns:
        program, *wanted = pattern.split()
        if any(_fits(name, program) for name in names) and (end := _end(wanted, words)) is not None:
            return words[end:]
    return None


def _end(wanted: Sequence[str], words: Sequence[str]) -> int | None:
    position, skips_anything = 1, False
    for part in wanted:
        if part == "...":
            skips_anything = True
            continue
        start = position
        while position < len(words) and not _fits(words[position], part):
            may_be_value = position > start and words[position - 1].startswith("-") and "=" not in words[position - 1]
            if not (skips_anything or may_be_value or words[position].startswith(("-", "+"))):
                return None
            position += 1
        if position == len(words):
            return None
        position, skips_anything = position + 1, False
    return position


def _fits(word: str, alternatives: str) -> bool:
    # fnmatch compiles every pattern that it is given, which for a whole catalog would be most of the time spent.
    return any(
        word == each or ("*" in each and word.startswith(each.split("*")[0].split("[")[0]) and fnmatchcase(word, each))
        for each in alternatives.split("|")
    )
