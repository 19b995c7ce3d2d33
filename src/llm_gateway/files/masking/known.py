"""Finds the secrets that we were told of: our own keys, and what a file has shown to be secret elsewhere."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_WORD = re.compile(r"\\[nrt]|[^\W_]+|\S")


class Known:
    """A search takes as long for a million of them as for one."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._spellings: set[str] = set()
        self._lengths = defaultdict[str, set[int]](set)
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        """Each line by itself, and also as JSON, an error or a reader of CSV would spell it."""
        for line in (line.strip() for secret in secrets for line in secret.splitlines()):
            in_json = json.dumps(line, ensure_ascii=False)[1:-1]
            for spelling in {line, in_json, repr(line)[1:-1], line.replace('""', '"')}:
                if first_word := _WORD.match(spelling):
                    self._spellings.add(spelling)
                    self._lengths[first_word[0]].add(len(spelling))

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """Not inside a longer word."""
        for word in _WORD.finditer(text) if self else ():
            for end in (word.start() + length for length in self._lengths.get(word[0], ())):
                goes_on = end < len(text) and text[end - 1 : end + 1].isalnum()
                if end <= len(text) and text[word.start() : end] in self._spellings and not goes_on:
                    yield word.start(), end

    def lost(self, old: str, new: str) -> set[str]:
        """Those that the old text has, and the new one has not."""
        return {old[start:end] for start, end in self.find(old)} - {new[start:end] for start, end in self.find(new)}
