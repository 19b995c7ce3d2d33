"""Turns a line of the output into a line of a digest."""

from dataclasses import replace
from functools import cache

from ..evidence.corpus import Corpus, Line
from ..evidence.selection import FAILURE_WIDTH, Quoter
from .secrets import SecretMask

_NARROWEST = 20
_NEAR_LINES = 4  # A secret's name may stand on another line than its value.


class MaskingQuoter(Quoter):
    def __init__(self, corpus: Corpus, secrets: SecretMask, max_chars: int) -> None:
        super().__init__(max(_NARROWEST, min(FAILURE_WIDTH, max_chars // 4), max_chars // 10))
        self._corpus, self._secrets = corpus, secrets
        self.masked = cache(self._masked)

    def text(self, line: Line) -> str:
        return super().text(self.masked(line))

    def _masked(self, line: Line) -> Line:
        before = "".join(f"{each.raw}\n" for each in reversed(list(self._corpus.before(line, _NEAR_LINES))))
        after = "".join(f"\n{each.raw}" for each in self._corpus.after(line, _NEAR_LINES))
        return replace(line, raw=self._secrets.masked(line.raw, before, after))
