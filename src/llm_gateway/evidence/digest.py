"""What is worth reading of a command's output: why it failed, or what it warned of, and how it ended."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

from ..files.masking import mask
from . import clean
from .corpus import Corpus, Line
from .failures import wording
from .failures.causes import TITLE_LINES, Cause, Census, Failure, Setting, name_of
from .failures.explanation import Explanation
from .failures.rules import Sign
from .failures.signs import sign_of
from .failures.unexplained import Unexplained
from .oddities import odd_lines
from .output import corpus_of
from .selection import FAILURE_WIDTH, Choice, Exhibit, Quoter, Ranking
from .sheet import Sheet
from .weights import Weight

_LAST_LINES = 3
_SUMMARIES = 3
_MOST_SUITES = 500
_LONGEST_LAST_LINE = 200  # A longer one is a command that a build tool has echoed.
_NARROWEST = 20
_NAME_CHARS = 120
_FEW_NAMES, _MANY_NAMES, _ALL_NAMES = 100, 400, 1500  # In characters.
_MOST_WARNINGS, _MOST_ERRORS = 12, 6
_MOST_MISFITS = 20
_MOST_ODD_LINES = 20
_ONLY_THAT = frozenset({Sign.END, Sign.SUMMARY, Sign.EXIT})  # They say that it failed, and not why.
_ERRORS = frozenset({Sign.END, Sign.TEST, Sign.FINDING, Sign.FATAL, Sign.ERROR, Sign.DIAGNOSTIC})
_AT_A_PLACE = frozenset({Sign.FINDING, Sign.DIAGNOSTIC, Sign.WARNING})
_NOT_COUNTED = frozenset({Sign.SUMMARY, Sign.TALLY, Sign.MENTION})


@dataclass(frozen=True)
class Digest:
    text: str
    lines: int
    """In the whole output."""
    shown: int


def digest(output: IO[bytes], *, failed: bool, max_chars: int) -> Digest:
    """Takes a seekable file with any content, and leaves it open.

    `failed` has it look for a failure. It does not say that there was one: the caller knows the exit status.
    """
    corpus = corpus_of(output)
    sheet = Sheet(max_chars)
    closing = ""
    if corpus.lines:
        quoter = _MaskingQuoter(max(_NARROWEST, min(FAILURE_WIDTH, max_chars // 4)))
        writer = _Writer(corpus, sheet, quoter)
        closing = writer.failure() if failed else writer.success()
    return Digest(sheet.text(closing)[: max(0, max_chars)], corpus.lines, sheet.shown)


class _MaskingQuoter(Quoter):
    def text(self, line: Line) -> str:
        return super().text(replace(line, raw=mask(line.raw)))


class _Writer:
    """Fills a sheet. Either way of doing so returns the closing note."""

    def __init__(self, corpus: Corpus, sheet: Sheet, quoter: Quoter) -> None:
        self._corpus, self._sheet, self._quoter = corpus, sheet, quoter
        self._census = Census(corpus, lambda _: None)
        self._explanation = Explanation(corpus, self._census)
        self._stated: dict[Cause, int] = {}
        """With the position of its note."""

    def failure(self) -> str:
        explanation, budget = self._explanation, self._sheet.room
        definite = [suspect.cause for suspect in explanation.suspects if suspect.is_definite]
        is_explained = explanation.is_complete()
        exhibits = list(explanation.of_causes() if is_explained else explanation.exhibits())
        if all(each.score < Weight.TELLING for each in explanation.suspects if each.cause.sign not in _ONLY_THAT):
            odd = map(self._corpus.line, odd_lines(self._corpus)[:_MOST_ODD_LINES])
            exhibits += [Exhibit([line], Weight.ODD_LINE, "odd") for line in odd if not sign_of(line.text)]
        if not explanation.steps.are_marked:
            self._add_ending(Sign.SUMMARY)
        self._add_best(exhibits, Weight.WORTH_ADDING if is_explained else Weight.WORTH_SHOWING)
        self._add_unexplained(budget, is_known=is_explained)
        for cause, position in self._stated.items():
            self._sheet.add([], self._note(cause, _ALL_NAMES if cause.is_mixed else _MANY_NAMES), position)
        return self._closing(definite, "cause of failure", "causes of failure")

    def success(self) -> str:
        self._add_ending(Sign.SUMMARY, Sign.TALLY)
        causes = [cause for cause in self._census.causes if cause.setting is Setting.ALONE]
        errors = [cause for cause in causes if cause.sign in _ERRORS]  # A script can lose a command's status.
        warnings = [cause for cause in causes if cause.sign is Sign.WARNING]
        for cause in (*_kinds_first(errors)[:_MOST_ERRORS], *_kinds_first(warnings)[:_MOST_WARNINGS]):
            first = cause.failures[0]
            line = self._corpus.line(first.position)
            self._state(cause, first, [line, *self._arrow_below(line), *self._explanation.message(first)])
        if any(cause not in self._stated for cause in errors):
            return self._closing([*errors, *warnings], "error or warning", "errors and warnings")
        return self._closing(warnings, "kind of warning", "kinds of warning")

    def _causes_first(self, choices: Iterable[Choice]) -> Iterator[Choice]:
        """The best cause has its trace. After that, no trace takes the room of a cause that has not been stated."""
        unstated = {anchor: None for anchor, suspect in self._explanation.anchors.items() if suspect.is_definite}
        waiting: list[Choice] = []
        best = None
        for choice in choices:
            if choice.exhibit in unstated:
                del unstated[choice.exhibit]
                best = best or choice.exhibit
            if unstated and (follows := choice.exhibit.follows) and follows is not best and self._is_definite(follows):
                waiting.append(choice)
                continue
            yield choice
            while waiting and not unstated:
                yield waiting.pop(0)
        # The ranking has given their lines to other exhibits.
        yield from (Choice(anchor, [], 0) for anchor in unstated)
        yield from waiting

    def _is_definite(self, exhibit: Exhibit | None) -> bool:
        return exhibit in self._explanation.anchors and self._explanation.anchors[exhibit].is_definite

    def _add_best(self, exhibits: list[Exhibit], least: float) -> None:
        def is_wanted(choice: Choice) -> bool:
            needed = Weight.WORTH_SHOWING if self._is_definite(choice.exhibit.follows) else least
            return choice.gain >= needed or self._is_definite(choice.exhibit)

        exhibits = [exhibit for exhibit in exhibits if exhibit not in self._explanation.padding]
        choices = Ranking(exhibits, self._quoter, self._sheet.room).choices(is_wanted)
        taken: set[Exhibit | None] = {None}
        misfits = 0
        for exhibit, quotes, _ in self._causes_first(choices):
            if exhibit.follows not in taken:
                continue
            if suspect := self._explanation.anchors.get(exhibit):
                fits = self._state(suspect.cause, suspect.failure, exhibit.lines)
            else:
                fits = self._sheet.add(quotes)
            if fits:
                taken.add(exhibit)
            elif (misfits := misfits + 1) > _MOST_MISFITS:
                return

    def _add_unexplained(self, budget: int, *, is_known: bool) -> None:
        share = Weight.GUESSES_UP_TO if is_known or self._explanation.steps.are_marked else 1
        kept = max(0, min(budget * (1 - share), self._sheet.room - budget * Weight.FEW_GUESSES))
        for line in Unexplained(self._corpus, self._explanation, self._sheet.lines, is_known=is_known):
            if self._sheet.room <= kept:
                return
            self._sheet.add([self._quoter.quote(line)])

    def _state(self, cause: Cause, failure: Failure, lines: Sequence[Line]) -> bool:
        focus = {failure.position: failure.symptom.start}
        quotes = [self._quoter.quote(line, focus.get(line.position)) for line in lines]
        positions = [line.position for line in lines]
        above = failure.position if failure.position in positions and not failure.report else min(positions)
        if fits := self._sheet.add(quotes, self._note(cause, _FEW_NAMES), above):
            self._stated[cause] = above
        return fits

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
        kept = self._sheet.room * 2 // 3
        for line in filter(None, (*summaries[:1], largest, final, *last, *summaries[1:])):
            if self._sheet.room > kept:
                self._sheet.add([self._quoter.quote(line)])

    def _closing(self, causes: list[Cause], one: str, many: str) -> str:
        shown = {line.position for line in self._sheet.lines}
        if not (left := [cause for cause in causes if cause not in self._stated and _gist(cause) not in shown]):
            return ""
        if self._census.overflow:
            return f"[Not shown: at least {len(left):,} more {many}.]"
        times = sum(cause.count for cause in left)
        in_all = f", seen {times:,} times" if times > len(left) else ""
        return f"[Not shown: {len(left):,} more {many if left[1:] else one}{in_all}.]"

    def _note(self, cause: Cause, chars: int) -> str:
        """Its count, and the names of its tests or its places, as far as they fit."""
        if cause.count == 1 or cause.setting is Setting.INSIDE or cause.sign in _NOT_COUNTED:
            return ""
        names: dict[str, None] = {}
        named = 0
        for name in filter(None, map(self._name, cause.failures)):
            if (chars := chars - len(name) - 2) < 0:
                break
            names[name], named = None, named + 1
        count = f"{cause.count:,} {'tests failed ' * (cause.sign is Sign.TEST)}like this"
        count += ", perhaps for different reasons" * cause.is_mixed
        return f"[{count}: {', '.join(names)}{', …' * (named < cause.count)}]" if names else f"[{count}]"

    def _name(self, failure: Failure) -> str:
        line, name = self._corpus.line(failure.position), ""
        if failure.symptom.sign is Sign.TEST:
            below = (clean.bare(mask(each.raw)).rstrip() for each in self._corpus.after(line, TITLE_LINES))
            name = name_of(failure.symptom, clean.bare(mask(line.raw)), below)
        elif failure.symptom.sign in _AT_A_PLACE:
            placed, *_ = *self._arrow_below(line), line
            name = wording.place(mask(placed.raw)).rpartition("/")[2]
        return clean.shortened(name, _NAME_CHARS)

    def _arrow_below(self, line: Line) -> list[Line]:
        """rustc and ruff give the place on a line of its own: `--> src/lib.rs:4:9`."""
        return [each for each in self._corpus.after(line, 1) if each.text.lstrip().startswith("-->")]


def _first_count(line: Line) -> int:
    found = re.search(r"\b\d{1,9}(?= [a-z])", clean.bare(line.text))
    return int(found[0]) if found else 0


def _gist(cause: Cause) -> int:
    """The position of the line that says what is wrong."""
    first = cause.failures[0]
    return first.body[first.report.message[0]] if first.report else first.position


def _kinds_first(causes: list[Cause]) -> list[Cause]:
    """The first of each kind, and then the others."""
    firsts = set({cause.kind: cause for cause in reversed(causes)}.values())
    return sorted(causes, key=lambda cause: cause not in firsts)
