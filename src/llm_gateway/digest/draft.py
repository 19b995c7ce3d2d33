"""A selection in the making: what is known of the output, and the lines that have been taken from it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO

from ..evidence import clean
from ..evidence.corpus import Line
from ..evidence.failures import wording
from ..evidence.failures.causes import Cause, Census, Failure, Setting
from ..evidence.failures.explanation import Explanation
from ..evidence.failures.rules import Sign
from ..evidence.failures.signs import sign_of
from ..evidence.oddities import odd_lines
from ..evidence.selection import Quote
from . import notes
from .diffs import Diffs, first_difference
from .digest_text import DigestText
from .output import corpus_of
from .quoting import MaskingQuoter
from .secrets import SecretMask
from .surroundings import surroundings

_LAST_LINES = 3
_SUMMARIES = 3
_MOST_SUITES = 500
_LONGEST_LAST_LINE = 200  # A longer one is a command that a build tool has echoed.
_MOST_ODD_LINES = 20


class Draft:
    def __init__(self, output: IO[bytes], secrets: SecretMask, max_chars: int) -> None:
        self.corpus, self.max_chars = corpus_of(output, secrets), max_chars
        self.text = DigestText(max_chars)
        self.quoter = MaskingQuoter(self.corpus, secrets, max_chars)
        self.diffs = Diffs(self.corpus)
        self.census = Census(self.corpus, lambda _: None)
        self.explanation = Explanation(self.corpus, self.census, with_traces=False)
        self.stated: dict[Cause, int] = {}
        """With the position of its note."""

    def add(self, lines: Iterable[Line]) -> bool:
        return self.text.add(self._quotes(lines))

    def state(self, cause: Cause, failure: Failure, lines: Sequence[Line]) -> bool:
        quotes = self._quotes(lines, failure)
        positions = [line.position for line in lines]
        above = failure.position if failure.position in positions and not failure.report else min(positions)
        if fits := cause in self.stated or self.text.add(quotes, self.note(cause, notes.FEW_NAMES), above):
            self.stated[cause] = above
        return fits

    def note(self, cause: Cause, chars: int) -> str:
        return notes.on_cause(cause, chars, self.corpus, self.quoter)

    def add_ending(self, *signs: Sign) -> None:
        """The last lines, and the last of the run's own summaries, in at most a third of the room."""
        earlier = self.explanation.steps.last_words(self.corpus.positions - 1)
        final = next(earlier, None)
        telling = (line for line in earlier if sign_of(line.text) is not Sign.HARMLESS)
        last = [line for line in islice(telling, _LAST_LINES - 1) if len(line.text) <= _LONGEST_LAST_LINE]
        causes = [cause for cause in self.census.causes if cause.sign in signs and cause.setting is Setting.ALONE]
        positions = sorted((cause.failures[-1].position for cause in causes), reverse=True)
        summaries = list(map(self.corpus.line, positions[:_SUMMARIES]))
        # Each suite of a run may have its own, and the last is often of an empty one, as Cargo's doc-tests are.
        alike = (self.corpus.line(each.position) for cause in causes for each in cause.failures[-_MOST_SUITES:])
        largest = max(alike, key=_first_count, default=None) if Sign.TALLY in signs else None
        for line in filter(None, (*summaries[:1], largest, final, *last, *summaries[1:])):
            if self.text.chars < self.max_chars // 3:
                self.add([line])

    def odd_lines(self) -> list[Line]:
        odd = map(self.corpus.line, odd_lines(self.corpus)[:_MOST_ODD_LINES])
        return [line for line in odd if not sign_of(line.text) and not wording.is_library(line.text)]

    def add_surroundings(self) -> None:
        for line in surroundings(self.corpus, self.explanation, self.text.lines):
            self.add([line])

    def closing(self, causes: list[Cause], one: str, many: str) -> str:
        unstated = [cause for cause in causes if cause not in self.stated]
        shown = {line.position for line in self.text.lines}
        return notes.on_missing(unstated, shown, one, many, are_all=not self.census.overflow)

    def _quotes(self, lines: Iterable[Line], failure: Failure | None = None) -> Iterator[Quote]:
        for line in lines:
            if change := self.diffs.change_of(line):
                yield from (self.quoter.quote(side, first_difference(change)) for side in change)
            elif failure and line.position == failure.position:
                yield self.quoter.quote(line, failure.symptom.start)
            else:
                yield self.quoter.quote(line)


def _first_count(line: Line) -> int:
    found = re.search(r"\b\d{1,9}(?= [a-z])", clean.bare(line.text))
    return int(found[0]) if found else 0
