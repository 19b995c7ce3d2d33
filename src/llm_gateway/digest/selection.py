"""What is worth reading of an output that is too long: why the command failed, or what it warned of, and its end."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, islice, zip_longest
from typing import IO, TypeVar

from ..evidence import clean
from ..evidence.corpus import Line
from ..evidence.failures import traces, wording
from ..evidence.failures.causes import Cause, Census, Failure, Setting
from ..evidence.failures.explanation import Explanation, Suspect
from ..evidence.failures.rules import VERDICTS, Sign
from ..evidence.failures.signs import sign_of
from ..evidence.oddities import odd_lines
from ..evidence.selection import Choice, Exhibit, Quote, Ranking
from ..evidence.weights import SIGNS, Weight
from . import notes
from .diffs import Diffs, first_difference
from .digest_text import DigestText
from .output import corpus_of
from .quoting import MaskingQuoter
from .secrets import SecretMask
from .surroundings import context, surroundings

T = TypeVar("T")

_LAST_LINES = 3
_SUMMARIES = 3
_MOST_SUITES = 500
_LONGEST_LAST_LINE = 200  # A longer one is a command that a build tool has echoed.
_MOST_WARNINGS, _MOST_ERRORS = 12, 6
_MOST_ODD_LINES = 20
_MOST_UNFOLDED = 5
_DIFF_CONTEXT = 3
_MOST_HUNKS = 200
_ERRORS = frozenset({Sign.END, Sign.TEST, Sign.FINDING, Sign.FATAL, Sign.ERROR, Sign.DIAGNOSTIC})


@dataclass(frozen=True)
class Selection:
    text: str
    lines: int
    """In the whole output."""
    shown: int


class Selector:
    """Takes a seekable file with any content, and leaves it open. It makes one selection."""

    def __init__(self, output: IO[bytes], secrets: SecretMask, max_chars: int) -> None:
        self._corpus, self._max_chars = corpus_of(output, secrets), max_chars
        self._text = DigestText(max_chars)
        self._quoter = MaskingQuoter(self._corpus, secrets, max_chars)
        self._diffs = Diffs(self._corpus)
        self._census = Census(self._corpus, lambda _: None)
        self._explanation = Explanation(self._corpus, self._census, with_traces=False)
        self._stated: dict[Cause, int] = {}
        """With the position of its note."""
        self._taken: set[Exhibit | None] = {None}

    @property
    def finds_failure(self) -> bool:
        """A test runner or a compiler tells of one, though the exit status may hide it."""
        return any(each.is_definite and each.cause.sign is not Sign.DIAGNOSTIC for each in self._explanation.suspects)

    def select(self, *, failed: bool, with_start: bool) -> Selection:
        """`with_start` gives any room that is left to the lines before the first test."""
        closing = ""
        if self._corpus.lines:
            closing = self._failure() if failed or self.finds_failure else self._success()
        if with_start:
            self._add_start()
        return Selection(self._text.text(closing)[: max(0, self._max_chars)], self._corpus.lines, self._text.shown)

    def _failure(self) -> str:
        if not self._explanation.steps.are_marked:
            self._add_ending(Sign.SUMMARY)
        choices = list(Ranking(self._exhibits(), self._quoter, self._text.room).choices(self._is_worth_showing))
        sure, guesses = list(filter(self._is_sure, choices)), list(filterfalse(self._is_sure, choices))
        # Only the best cause has its details before the others are stated.
        with self._text.up_to(self._max_chars * Weight.WHOLE_BLOCKS):
            self._add_details(self._add_choices(islice((each for each in sure if self._is_definite(each.exhibit)), 1)))
        with self._text.up_to(self._max_chars * (1 - Weight.FEW_GUESSES)):
            self._add_details(stated := self._add_choices(sure))
            self._add_hunks()
            self._add_whole_messages(stated)
            for cause, position in self._stated.items():
                self._text.add([], self._note(cause, notes.ALL_NAMES if cause.is_mixed else notes.MANY_NAMES), position)
        with self._text.up_to(max(Weight.GUESSES_UP_TO, self._text.chars + self._max_chars * Weight.FEW_GUESSES)):
            self._add_guesses(stated, guesses)
        self._add_choices(sure)
        definite = [suspect.cause for suspect in self._explanation.suspects if suspect.is_definite]
        return self._closing(definite, "cause of failure", "causes of failure")

    def _success(self) -> str:
        self._add_ending(Sign.SUMMARY, Sign.TALLY)
        causes = [cause for cause in self._census.causes if cause.setting is Setting.ALONE]
        errors = [cause for cause in causes if cause.sign in _ERRORS]  # A script can lose a command's status.
        warnings = [cause for cause in causes if cause.sign is Sign.WARNING]
        for cause in (*_kinds_first(errors)[:_MOST_ERRORS], *_kinds_first(warnings)[:_MOST_WARNINGS]):
            first = cause.failures[0]
            line = self._corpus.line(first.position)
            self._state(cause, first, [line, *notes.arrow_below(line, self._corpus), *self._explanation.message(first)])
        for line in self._odd_lines():
            self._add([line])
        self._add_surroundings()
        if any(cause not in self._stated for cause in errors):
            return self._closing([*errors, *warnings], "error or warning", "errors and warnings")
        return self._closing(warnings, "kind of warning", "kinds of warning")

    def _exhibits(self) -> Iterator[Exhibit]:
        yield from self._explanation.exhibits()
        yield from (Exhibit([line], Weight.ODD_LINE, "odd") for line in self._odd_lines())

    def _odd_lines(self) -> list[Line]:
        odd = map(self._corpus.line, odd_lines(self._corpus)[:_MOST_ODD_LINES])
        return [line for line in odd if not sign_of(line.text) and not wording.is_library(line.text)]

    def _is_worth_showing(self, choice: Choice) -> bool:
        return choice.gain >= Weight.WORTH_SHOWING or self._is_definite(choice.exhibit)

    def _is_sure(self, choice: Choice) -> bool:
        suspect = self._explanation.anchors.get(choice.exhibit)
        is_failed_test = suspect and suspect.cause.sign is Sign.TEST and suspect.bearing >= Weight.FAILED_TEST
        return bool(choice.gain >= Weight.WORTH_ADDING or is_failed_test or self._is_definite(choice.exhibit))

    def _is_definite(self, exhibit: Exhibit | None) -> bool:
        return exhibit in self._explanation.anchors and self._explanation.anchors[exhibit].is_definite

    def _add_choices(self, choices: Iterable[Choice]) -> list[Suspect]:
        """Returns the causes among them that deserve their details."""
        stated: list[Suspect] = []
        for exhibit, quotes, _ in sorted(choices, key=lambda choice: self._is_definite(choice.exhibit.follows)):
            if exhibit.follows not in self._taken:
                continue
            if not (suspect := self._explanation.anchors.get(exhibit)):
                if self._add(quote.line for quote in quotes):
                    self._taken.add(exhibit)
            elif self._state(suspect.cause, suspect.failure, exhibit.lines):
                self._taken.add(exhibit)
                is_telling = SIGNS[suspect.cause.sign] >= Weight.TELLING and not exhibit.is_aside
                if is_telling or suspect.cause.sign is Sign.FATAL:
                    stated.append(suspect)
        return stated

    def _add_details(self, suspects: Sequence[Suspect]) -> None:
        """Each kind of detail for all the failures in turn, so that one long report leaves room for the others."""
        extents = [traces.without_padding(self._explanation.extent(each.failure)) for each in suspects]
        for change in _in_turns(map(self._diffs.changes_in, extents)):
            self._add(change)
        for line in _in_turns(traces.without_recursion(filter(_is_own_place, lines)) for lines in extents):
            self._add([line])
        for line in _in_turns([self._nearest_first(lines)[: traces.MOST_LINES] for lines in extents]):
            self._add([line])

    def _add_hunks(self) -> None:
        """A script or a formatter prints a diff that belongs to no test."""
        others, steps = self._explanation.accounted_for(), self._explanation.steps
        hunks = (hunk for hunk in self._diffs.hunks() if hunk[0].position not in others)
        for hunk in islice((hunk for hunk in hunks if steps.is_in_failed_step(hunk[0])), _MOST_HUNKS):
            for change in self._diffs.changes_in(hunk):
                if not self._add([hunk[0], *change]):
                    return

    def _add_whole_messages(self, suspects: Sequence[Suspect]) -> None:
        """Without a diff, only the whole of a long value shows where it differs."""
        for failure in (each.failure for each in suspects if each.is_definite):
            if not self._diffs.changes_in(self._explanation.extent(failure)):
                self._text.widen([quote for line in self._said(failure) for quote in self._quoter.whole(line)])

    def _said(self, failure: Failure) -> list[Line]:
        return [self._corpus.line(failure.position), *self._explanation.message(failure)]

    def _unfold(self, cause: Cause) -> None:
        """All of a few failures. Of many, those that say something else than a number."""
        seen: set[str] = set()
        for failure in cause.failures:
            said = failure.report.said if failure.report else self._corpus.line(failure.position).text
            form = wording.without_numbers(wording.without_places(said))
            if (cause.count <= _MOST_UNFOLDED or form not in seen) and not self._add(self._said(failure)):
                return
            seen.add(form)

    def _add_guesses(self, sure: Sequence[Suspect], choices: Sequence[Choice]) -> None:
        extents = [[self._corpus.line(each.failure.position), *self._explanation.extent(each.failure)] for each in sure]
        others = self._explanation.accounted_for() | {cause.failures[0].position for cause in self._census.causes}
        others.update(*(cause.failures[0].body for cause in self._census.causes))
        for line in _in_turns(context(self._corpus, extent, others) for extent in extents):
            self._add([line])
        for extent in extents:
            self._add(traces.without_padding(extent))
        self._add_details(self._add_choices(choices))
        for suspect in (each for each in sure if each.is_definite and not each.cause.is_mixed):
            self._unfold(suspect.cause)
        self._add_surroundings()
        if not any(each.is_definite for each in sure):  # Then a list of warnings may be what failed the run.
            for suspect in (each for anchor, each in self._explanation.anchors.items() if not anchor.is_aside):
                self._unfold(suspect.cause)

    def _add_surroundings(self) -> None:
        for line in surroundings(self._corpus, self._explanation, self._text.lines):
            self._add([line])

    def _nearest_first(self, lines: Sequence[Line]) -> list[Line]:
        """Those that are not shown yet, by their distance from one that is."""
        shown = self._text.lines
        marks = [line.position for line in lines if line in shown] or [line.position for line in lines[:1]]
        rest = traces.without_recursion(line for line in lines if line not in shown)
        distances = {line: min(abs(line.position - at) for at in marks) for line in rest}
        reach = _DIFF_CONTEXT if self._diffs.changes_in(lines) else math.inf
        near = (line for line, distance in distances.items() if distance <= reach or sign_of(line.text) is Sign.FATAL)
        return sorted(near, key=lambda line: (not sign_of(line.text), distances[line]))

    def _add_start(self) -> None:
        for line in self._corpus:
            if sign_of(line.text) in VERDICTS or not self._add([line]):
                return

    def _add_ending(self, *signs: Sign) -> None:
        """The last lines, and the last of the run's own summaries, in at most a third of the room."""
        earlier = self._explanation.steps.last_words(self._corpus.positions - 1)
        final = next(earlier, None)
        telling = (line for line in earlier if sign_of(line.text) is not Sign.HARMLESS)
        last = [line for line in islice(telling, _LAST_LINES - 1) if len(line.text) <= _LONGEST_LAST_LINE]
        causes = [cause for cause in self._census.causes if cause.sign in signs and cause.setting is Setting.ALONE]
        positions = sorted((cause.failures[-1].position for cause in causes), reverse=True)
        summaries = list(map(self._corpus.line, positions[:_SUMMARIES]))
        # Each suite of a run may have its own, and the last is often of an empty one, as Cargo's doc-tests are.
        alike = (self._corpus.line(each.position) for cause in causes for each in cause.failures[-_MOST_SUITES:])
        largest = max(alike, key=_first_count, default=None) if Sign.TALLY in signs else None
        for line in filter(None, (*summaries[:1], largest, final, *last, *summaries[1:])):
            if self._text.chars < self._max_chars // 3:
                self._add([line])

    def _add(self, lines: Iterable[Line]) -> bool:
        return self._text.add(self._quotes(lines))

    def _quotes(self, lines: Iterable[Line], failure: Failure | None = None) -> Iterator[Quote]:
        for line in lines:
            if change := self._diffs.change_of(line):
                yield from (self._quoter.quote(side, first_difference(change)) for side in change)
            else:
                is_failure = failure and line.position == failure.position
                yield self._quoter.quote(line, failure.symptom.start if failure and is_failure else None)

    def _state(self, cause: Cause, failure: Failure, lines: Sequence[Line]) -> bool:
        quotes = self._quotes(lines, failure)
        positions = [line.position for line in lines]
        above = failure.position if failure.position in positions and not failure.report else min(positions)
        if fits := cause in self._stated or self._text.add(quotes, self._note(cause, notes.FEW_NAMES), above):
            self._stated[cause] = above
        return fits

    def _note(self, cause: Cause, chars: int) -> str:
        return notes.on_cause(cause, chars, self._corpus, self._quoter)

    def _closing(self, causes: list[Cause], one: str, many: str) -> str:
        unstated = [cause for cause in causes if cause not in self._stated]
        shown = {line.position for line in self._text.lines}
        return notes.on_missing(unstated, shown, one, many, are_all=not self._census.overflow)


def _in_turns(rows: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for item in chain.from_iterable(zip_longest(*rows)) if item is not None)


def _is_own_place(line: Line) -> bool:
    return wording.is_own_place(line.text)


def _first_count(line: Line) -> int:
    found = re.search(r"\b\d{1,9}(?= [a-z])", clean.bare(line.text))
    return int(found[0]) if found else 0


def _kinds_first(causes: list[Cause]) -> list[Cause]:
    """The first of each kind, and then the others."""
    firsts = set({cause.kind: cause for cause in reversed(causes)}.values())
    return sorted(causes, key=lambda cause: cause not in firsts)
