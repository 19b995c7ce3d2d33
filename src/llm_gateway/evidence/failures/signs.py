"""Finds the lines that have a sign of failure."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from . import noise
from .noise import Noise
from .rules import Sign, SignRule
from .tools import RULES

_EXAMINED = 4000
"""Characters of a line. The corpus has cut any longer one into fragments."""

_RULES = sorted(chain.from_iterable(RULES.values()), key=lambda rule: rule.sign.value)
_PASSED, _PROGRESS = SignRule(Sign.PASSED, "«»", ""), SignRule(Sign.HARMLESS, "«»", "")
_NONE_OF_THEM = re.compile(
    r"\b(?:0|no|zero|without) (?:\w+ )?(?:errors?|failed|failures?|failing|problems?|vulnerabilities)\b"
    r"|\b(?:errors?|failed|failures?|fail)\W{1,3}(?:0|null|none|nil|false)\b",
    re.IGNORECASE,
)
_DENIABLE = frozenset({Sign.SUMMARY, Sign.ERROR, Sign.TROUBLE, Sign.MENTION})
_ZERO_OR_ONE = bytes.maketrans(b"23456789", b"11111111")
_MOST_REMEMBERED_CHARS = 4_000_000
_CHARS_FOR_AN_ENTRY = 50  # What remembering a line costs, besides its text.


class Symptom(NamedTuple):
    rule: SignRule
    sign: Sign
    start: int


class Examiner:
    """Remembers lines, since a log repeats itself. Only zero or not matters to a sign, so other digits are alike."""

    def __init__(self) -> None:
        self._known: dict[str, Symptom | None] = {}
        self._chars = 0

    def symptoms(self, text: str) -> dict[int, Symptom]:
        """By the index of the line."""
        if self._chars > _MOST_REMEMBERED_CHARS:
            self._known, self._chars = {}, 0
        known = self._known
        lines = text.encode(errors="replace").translate(_ZERO_OR_ONE).decode().split("\n")
        new = [line for line in set(lines) if line not in known]
        self._chars += sum(map(len, new)) + _CHARS_FOR_AN_ENTRY * len(new)
        suspects = _suspects(new)
        for index, line in enumerate(new):
            symptom = _first_match(line, suspects.get(index, ()))
            known[line] = symptom if symptom and symptom.sign is not Sign.HARMLESS else None
        return {index: symptom for index, symptom in enumerate(map(known.get, lines)) if symptom}


@lru_cache(4096)
def sign_of(line: str) -> Sign | None:
    lower = _as_clue(line)
    ranks = {rank for root, clues in _clues().items() if root in lower for clue, rank in clues if clue in lower}
    return found.sign if (found := _first_match(line, ranks)) else None


@cache
def _clues() -> dict[str, list[tuple[str, int]]]:
    """Each clue with its rule's rank, under the shortest clue that it holds. Only those are looked for everywhere."""
    roots: dict[str, list[tuple[str, int]]] = {}
    clues = [(clue, rank) for rank, rule in enumerate(_RULES) for clue in rule.clues]
    for clue, rank in sorted(clues, key=lambda each: len(each[0])):
        roots.setdefault(next((root for root in roots if root in clue), clue), []).append((clue, rank))
    return roots


def _as_clue(text: str) -> str:
    return text.lower().encode(errors="replace").translate(bytes.maketrans(b"123456789", b"0" * 9)).decode()


def _suspects(lines: list[str]) -> dict[int, set[int]]:
    """The lines that hold a clue, each with the ranks of the rules to try."""
    text = _as_clue("\n".join(lines))
    lower = text.split("\n")
    suspects: defaultdict[int, set[int]] = defaultdict(set)
    for root, clues in _clues().items():
        if root in text:
            holders = [index for index, line in enumerate(lower) if root in line]
            for clue, rank in clues:
                for index in [index for index in holders if clue in lower[index]]:
                    suspects[index].add(rank)
    return suspects


def _first_match(line: str, ranks: Iterable[int]) -> Symptom | None:
    if kind := noise.looks_like(line):
        known = _PASSED if kind in (Noise.TEST, Noise.SUITE) else _PROGRESS
        return Symptom(known, known.sign, 0)
    line = line[:_EXAMINED].rstrip()
    for rank in sorted(ranks):
        rule = _RULES[rank]
        found = rule.pattern.search(line)
        if found and rule.sign in _DENIABLE:  # "0 errors" and "error: null" are none.
            found = rule.pattern.search(_NONE_OF_THEM.sub(lambda denial: " " * len(denial[0]), line))
        if found:
            return Symptom(rule, rule.sign, found.start())
    return None
