"""Selects why a command failed: first each cause, then its details, and then the lines that may explain more."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, islice

from ..evidence.corpus import Line
from ..evidence.failures import traces, wording
from ..evidence.failures.causes import Cause, Failure
from ..evidence.failures.explanation import Suspect
from ..evidence.failures.rules import Sign
from ..evidence.failures.signs import sign_of
from ..evidence.selection import Choice, Exhibit, Ranking
from ..evidence.weights import SIGNS, Weight
from . import notes
from .draft import Draft
from .surroundings import context, in_turns

_MOST_UNFOLDED = 5
_DIFF_CONTEXT = 3
_MOST_HUNKS = 200


class OfFailure:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._explanation, self._text = draft, draft.explanation, draft.text
        self._taken: set[Exhibit | None] = {None}

    def fill(self) -> str:
        """Returns the closing note."""
        draft, budget = self._draft, self._draft.max_chars
        if not self._explanation.steps.are_marked:
            draft.add_ending(Sign.SUMMARY)
        choices = list(Ranking(self._exhibits(), draft.quoter, self._text.room).choices(self._is_worth_showing))
        sure, guesses = list(filter(self._is_sure, choices)), list(filterfalse(self._is_sure, choices))
        # Only the best cause has its details before the others are stated.
        with self._text.up_to(budget * Weight.WHOLE_BLOCKS):
            self._add_details(self._add_choices(islice((each for each in sure if self._is_definite(each.exhibit)), 1)))
        with self._text.up_to(budget * (1 - Weight.FEW_GUESSES)):
            self._add_details(stated := self._add_choices(sure))
            self._add_hunks()
            self._add_whole_messages(stated)
            for cause, position in draft.stated.items():
                self._text.add([], draft.note(cause, notes.ALL_NAMES if cause.is_mixed else notes.MANY_NAMES), position)
        with self._text.up_to(max(Weight.GUESSES_UP_TO, self._text.chars + budget * Weight.FEW_GUESSES)):
            self._add_guesses(stated, guesses)
        self._add_choices(sure)
        definite = [suspect.cause for suspect in self._explanation.suspects if suspect.is_definite]
        return draft.closing(definite, "cause of failure", "causes of failure")

    def _exhibits(self) -> Iterator[Exhibit]:
        yield from self._explanation.exhibits()
        yield from (Exhibit([line], Weight.ODD_LINE, "odd") for line in self._draft.odd_lines())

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
                if self._draft.add(quote.line for quote in quotes):
                    self._taken.add(exhibit)
            elif self._draft.state(suspect.cause, suspect.failure, exhibit.lines):
                self._taken.add(exhibit)
                is_telling = SIGNS[suspect.cause.sign] >= Weight.TELLING and not exhibit.is_aside
                if is_telling or suspect.cause.sign is Sign.FATAL:
                    stated.append(suspect)
        return stated

    def _add_details(self, suspects: Sequence[Suspect]) -> None:
        """Each kind of detail for all the failures in turn, so that one long report leaves room for the others."""
        extents = [traces.without_padding(self._explanation.extent(each.failure)) for each in suspects]
        for change in in_turns(map(self._draft.diffs.changes_in, extents)):
            self._draft.add(change)
        for line in in_turns(traces.without_recursion(filter(_is_own_place, lines)) for lines in extents):
            self._draft.add([line])
        for line in in_turns([self._nearest_first(lines)[: traces.MOST_LINES] for lines in extents]):
            self._draft.add([line])

    def _nearest_first(self, lines: Sequence[Line]) -> list[Line]:
        """Those that are not shown yet, by their distance from one that is."""
        shown = self._text.lines
        marks = [line.position for line in lines if line in shown] or [line.position for line in lines[:1]]
        rest = traces.without_recursion(line for line in lines if line not in shown)
        distances = {line: min(abs(line.position - at) for at in marks) for line in rest}
        reach = _DIFF_CONTEXT if self._draft.diffs.changes_in(lines) else math.inf
        near = (line for line, distance in distances.items() if distance <= reach or sign_of(line.text) is Sign.FATAL)
        return sorted(near, key=lambda line: (not sign_of(line.text), distances[line]))

    def _add_hunks(self) -> None:
        """A script or a formatter prints a diff that belongs to no test."""
        others, steps = self._explanation.accounted_for, self._explanation.steps
        hunks = (hunk for hunk in self._draft.diffs.hunks() if hunk[0].position not in others)
        for hunk in islice((hunk for hunk in hunks if steps.is_in_failed_step(hunk[0])), _MOST_HUNKS):
            for change in self._draft.diffs.changes_in(hunk):
                if not self._draft.add([hunk[0], *change]):
                    return

    def _add_whole_messages(self, suspects: Sequence[Suspect]) -> None:
        """Without a diff, only the whole of a long value shows where it differs."""
        for failure in (each.failure for each in suspects if each.is_definite):
            if not self._draft.diffs.changes_in(self._explanation.extent(failure)):
                self._text.widen([quote for line in self._said(failure) for quote in self._draft.quoter.whole(line)])

    def _add_guesses(self, sure: Sequence[Suspect], choices: Sequence[Choice]) -> None:
        extents = [[*self._said(each.failure), *self._explanation.extent(each.failure)] for each in sure]
        first_of_kind: dict[str, list[Line]] = {}
        for suspect, extent in zip(sure, extents, strict=True):
            if suspect.cause.sign is not Sign.END:
                first_of_kind.setdefault(suspect.cause.kind, extent)
        failures = (cause.failures[0] for cause in self._draft.census.causes)
        others = self._explanation.accounted_for.union(*((each.position, *each.body) for each in failures))
        for line in in_turns(context(self._draft.corpus, extent, others) for extent in first_of_kind.values()):
            self._draft.add([line])
        for extent in extents:
            self._draft.add(traces.without_padding(extent))
        self._add_details(self._add_choices(choices))
        for suspect in (each for each in sure if each.is_definite and not each.cause.is_mixed):
            self._unfold(suspect.cause)
        self._draft.add_surroundings()
        if not any(each.is_definite for each in sure):  # Then a list of warnings may be what failed the run.
            for suspect in (each for anchor, each in self._explanation.anchors.items() if not anchor.is_aside):
                self._unfold(suspect.cause)

    def _unfold(self, cause: Cause) -> None:
        """All of a few failures. Of many, those that say something else than a number."""
        seen: set[str] = set()
        for failure in cause.failures:
            said = failure.report.said if failure.report else self._draft.corpus.line(failure.position).text
            form = wording.without_numbers(wording.without_places(said))
            if (cause.count <= _MOST_UNFOLDED or form not in seen) and not self._draft.add(self._said(failure)):
                return
            seen.add(form)

    def _said(self, failure: Failure) -> list[Line]:
        return [self._draft.corpus.line(failure.position), *self._explanation.message(failure)]


def _is_own_place(line: Line) -> bool:
    return wording.is_own_place(line.text)
