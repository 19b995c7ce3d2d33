"""Turns a line of the output into a line of a digest."""

from dataclasses import replace
from functools import cache
from itertools import takewhile

from ..evidence.corpus import Corpus, Line
from ..evidence.selection import FAILURE_WIDTH, Quote, Quoter
from .secrets import SecretMask

_NARROWEST = 20
_MOST_FRAGMENTS = 10
_NEAR_LINES = 4  # A secret's name may stand on another line than its value.


class MaskingQuoter(Quoter):
    def __init__(self, corpus: Corpus, secrets: SecretMask, max_chars: int) -> None:
        super().__init__(max(_NARROWEST, min(FAILURE_WIDTH, max_chars // 4), max_chars // 10))
        self._corpus, self._secrets = corpus, secrets
        self.masked = cache(self._masked)

    def text(self, line: Line) -> str:
        return super().text(self.masked(line))

    def whole(self, line: Line) -> list[Quote]:
        """With nothing cut. A very long line is in several fragments."""
        sides = (walk(line, _MOST_FRAGMENTS) for walk in (self._corpus.before, self._corpus.after))
        others = (each for side in sides for each in takewhile(lambda each: each.number == line.number, side))
        return [Quote(each, self.text(each)) for each in (line, *others)]

    def _masked(self, line: Line) -> Line:
        before = "".join(f"{each.raw}\n" for each in reversed(list(self._corpus.before(line, _NEAR_LINES))))
        after = "".join(f"\n{each.raw}" for each in self._corpus.after(line, _NEAR_LINES))
        return replace(line, raw=self._secrets.masked(line.raw, before, after))
