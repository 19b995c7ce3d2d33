"""Pairs each old line of a diff with the new one that took its place, so that both sides are shown, or neither."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile, zip_longest
from os.path import commonprefix

from ..evidence.corpus import Corpus, Line

# The mark may stand behind pytest's or TAP's label, and be indented. A rule of dashes and an arrow are no changes.
_MARK = re.compile(r"(?:E  |#)?\s*+([-+?<>])(?!\1\1|->)(?=\s*\S)")
_HUNK = re.compile(r" *+@@ -\d")
_LONGEST_RUN = 2000

Change = tuple[Line, ...]
"""Both sides, or the one that there is."""


class Diffs:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._changes: dict[Line, Change] = {}

    def change_of(self, line: Line) -> Change:
        """Empty if the line is no part of one."""
        if line not in self._changes and _mark(line):
            self._pair_run(line)
        return self._changes.get(line, ())

    def changes_in(self, lines: Iterable[Line]) -> list[Change]:
        return list(dict.fromkeys(filter(None, map(self.change_of, lines))))

    def hunks(self) -> Iterator[list[Line]]:
        """Of the unified diffs that stand anywhere. A file's first hunk begins with the line that names it."""
        for index, page in enumerate(self._corpus.pages):
            for offset, text in enumerate(self._corpus.texts(index)):
                if "@@" in text and _HUNK.match(text):
                    head = self._corpus.line(page.start + offset)
                    name = [line for line in self._corpus.before(head, 1) if line.text.lstrip().startswith("+++ ")]
                    yield [*name, head, *takewhile(_is_in_hunk, self._corpus.after(head, _LONGEST_RUN))]

    def _pair_run(self, line: Line) -> None:
        above = list(takewhile(_is_in_run, self._corpus.before(line, _LONGEST_RUN)))
        run = [*reversed(above), line, *takewhile(_is_in_run, self._corpus.after(line, _LONGEST_RUN))]
        self._changes |= dict.fromkeys(run, ())
        # Without a `<`, a `>` marks the statement that failed.
        sides = "<>" if any(_mark(each) == "<" for each in run) else "-+"
        for pair in zip_longest(*([each for each in run if _mark(each) == side] for side in sides)):
            change = tuple(filter(None, pair))
            self._changes |= dict.fromkeys(change, change)


def first_difference(change: Change) -> int | None:
    """Where to look in a long line."""
    texts = [_MARK.sub(lambda found: " " * len(found[0]), line.text, count=1) for line in change]
    return len(commonprefix(texts)) if texts[1:] else None  # noqa: RUF071 - These are no paths.


def _mark(line: Line) -> str:
    return found[1] if (found := _MARK.match(line.text)) else ""


def _is_in_hunk(line: Line) -> bool:
    return line.text[:1] in " +-\\" and not line.text.lstrip().startswith(("--- ", "@@ "))


def _is_in_run(line: Line) -> bool:
    return bool(_mark(line)) or line.text == "---"
