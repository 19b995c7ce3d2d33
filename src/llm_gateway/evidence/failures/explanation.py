"""Turns a run's causes, and the lead-up to its end, into scored exhibits."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..corpus import Corpus, Line
from ..selection import Exhibit, grown, surroundings
from ..weights import SIGNS, Weight
from . import blocks, traces, wording
from .causes import Cause, Census, Failure, Setting, name_of, short_name
from .outliers import outliers
from .rules import Sign
from .steps import Steps

_MOST_CAUSES = 150
_TRACED = 30
_TRACED_OF_A_KIND = 2
_VARIANTS = 2
_OUTLIERS = 3
_MOST_MENTIONS, _MENTION_PAGES = 8, 12
_NAME = re.compile(r"(?<![\w/-])(?=[^\W_]*(?:_|[a-z][A-Z]))\w{6,}+(?:/\w+)*+(?!\.\w|::)")
_ENDINGS = frozenset({Sign.SUMMARY, Sign.TALLY, Sign.EXIT, Sign.MENTION})  # Of these the last says the most.
_DEFINITE = frozenset({Sign.TEST, Sign.FINDING, Sign.DIAGNOSTIC})
_COMPARING = frozenset({Sign.TEST, Sign.ASSERTION, Sign.ERROR})


class Suspect(NamedTuple):
    cause: Cause
    failure: Failure
    """The one that stands for all."""
    score: float
    bearing: float

    @property
    def is_definite(self) -> bool:
        """A test runner or a compiler has said what is wrong, in the step that failed."""
        is_verdict = self.cause.sign in _DEFINITE and self.cause.setting is not Setting.INSIDE
        return is_verdict and self.cause.is_told and self.bearing >= Weight.FAILED_TEST


class Explanation:
    def __init__(self, corpus: Corpus, census: Census, *, with_traces: bool = True) -> None:
        self._corpus, self._census, self._with_traces = corpus, census, with_traces
        self.steps = Steps(corpus, census.causes)
        self._has_reports = any(cause.sign is Sign.TEST and cause.is_told for cause in census.causes)
        self.suspects = [self._suspect(cause) for cause in census.causes]
        self._listings = {(file, short_name(name)): entry for (file, name), entry in census.listings.items()}
        self.anchors: dict[Exhibit, Suspect] = {}
        """The exhibit that states each cause."""

    def exhibits(self) -> Iterator[Exhibit]:
        yield from self._of_causes()
        yield from self.steps.lead_up()
        for anchor, suspect in list(self.anchors.items())[:_TRACED]:
            if suspect.failure.report and (entry := self._listing(suspect.failure)):
                lines = [self._corpus.line(entry.position)]
                yield Exhibit(lines, anchor.score * Weight.VARIANT, "listing", follows=anchor)
        firsts = {entry.symptom.rule: (file, entry) for (file, _), entry in reversed(self._census.listings.items())}
        for file, entry in firsts.values():
            bearing = self.steps.bearing(file, entry.position, is_verdict=True)
            yield Exhibit([self._corpus.line(entry.position)], SIGNS[Sign.TEST] * bearing, is_lead_up=True)

    def _of_causes(self) -> Iterator[Exhibit]:
        traced: Counter[tuple[Sign, str]] = Counter()
        for rank, suspect in enumerate(self._shortlist()):
            exhibits = self._of_test(suspect) if suspect.failure.report else self._of_line(suspect)
            self.anchors[anchor := next(exhibits)] = suspect
            yield anchor
            traced[kind := (suspect.cause.sign, suspect.cause.kind)] += 1
            if rank < _TRACED and (traced[kind] <= _TRACED_OF_A_KIND or suspect.is_definite):
                yield from exhibits

    @cached_property
    def accounted_for(self) -> frozenset[int]:
        """The positions of the failures that another stands for."""
        positions = set[int]().union(*self._census.echoes)
        for suspect in self.suspects:
            for failure in suspect.cause.failures if suspect.is_definite else ():
                positions.update(() if failure is suspect.failure else (failure.position, *failure.body))
        return frozenset(positions)

    def _listing(self, failure: Failure) -> Failure | None:
        """The same test's entry in a list of those that failed, which often has its fuller name."""
        line = self._corpus.line(failure.position)
        return self._listings.get((line.file, short_name(name_of(failure.symptom, line.text, ()))))

    def _suspect(self, cause: Cause) -> Suspect:
        sign, first, last = cause.sign, cause.failures[0], cause.failures[-1]
        if sign in (Sign.END, Sign.JOB):
            return Suspect(cause, first, SIGNS[sign], 1)
        is_verdict = sign in _DEFINITE or cause.setting is Setting.BESIDE_FAILED_TEST
        bearings = [self.steps.bearing(cause.file, each.position, is_verdict=is_verdict) for each in (first, last)]
        bearing = max(bearings)
        factor = {Setting.INSIDE: Weight.INSIDE, Setting.AMONG_PASSED_TESTS: Weight.AMONG_PASSED_TESTS}
        bearing *= factor.get(cause.setting, 1) * (Weight.ONLY_A_NAME if self._has_reports and not cause.is_told else 1)
        score = SIGNS[sign] * bearing * (1 + Weight.FREQUENT * math.log10(cause.count) * (sign in _DEFINITE))
        is_last_better = bearings[1] > bearings[0] and (sign in _ENDINGS or bearings[0] < Weight.FAR_FROM_THE_END)
        return Suspect(cause, last if is_last_better else first, score, bearing)

    def _shortlist(self) -> list[Suspect]:
        """The best, counting each for less the more of its kind there are before it."""
        by_kind: defaultdict[tuple[Sign, str], list[Suspect]] = defaultdict(list)
        for suspect in self.suspects:
            by_kind[suspect.cause.sign, suspect.cause.kind].append(suspect)
        worth = []
        for suspects in by_kind.values():
            near = [index for index, each in enumerate(suspects) if each.bearing >= Weight.FAR_FROM_THE_END]
            if len(near) > _VARIANTS:
                best = max(each.score for each in suspects)
                suspects[near[0]] = suspects[near[0]]._replace(score=best * Weight.FIRST_OF_A_CASCADE)
            for rank, suspect in enumerate(sorted(suspects, key=lambda each: -each.score)[:_MOST_CAUSES]):
                worth.append((suspect.score / (1 + Weight.SAME_FAMILY * rank), suspect))
        return [suspect for _, suspect in sorted(worth, key=lambda each: -each[0])[:_MOST_CAUSES]]

    def _anchor(self, suspect: Suspect, lines: list[Line], focus: int | None = None) -> Exhibit:
        is_aside = suspect.bearing <= Weight.AMONG_PASSED_TESTS
        kind = "aside" if is_aside else suspect.cause.sign
        return Exhibit(list(dict.fromkeys(lines)), suspect.score, kind, focus, suspect.cause.kind, is_aside=is_aside)

    def _of_test(self, suspect: Suspect) -> Iterator[Exhibit]:
        failure = suspect.failure
        yield (anchor := self._anchor(suspect, [*self.message(failure), *self._marks(failure)]))
        yield from self._trace(anchor, self.extent(failure))
        for other in self._outliers(suspect):
            lines = list(dict.fromkeys([*self._marks(other), *self.message(other)]))
            yield Exhibit(lines, anchor.score * Weight.BLOCK, follows=anchor, is_lead_up=True)
        for other, new in islice(self._variants(suspect), _VARIANTS):
            lines = list(dict.fromkeys([*new, *self._marks(other)]))
            yield Exhibit(lines, anchor.score * Weight.VARIANT, follows=anchor, is_lead_up=True)

    def _outliers(self, suspect: Suspect) -> list[Failure]:
        failures = suspect.cause.failures
        odd = (failures[index] for index in outliers(list(map(self._file_and_message, failures))))
        return [each for each in odd if each is not suspect.failure][:_OUTLIERS]

    def _file_and_message(self, failure: Failure) -> tuple[str, str]:
        if failure.report:
            return failure.report.file, failure.report.said
        text = self._corpus.line(failure.position).text
        said = failure.symptom.rule.said(text) or text
        return wording.place(text).rpartition(":")[0], wording.without_places(said)

    def _marks(self, failure: Failure) -> list[Line]:
        """The lines that say which test failed, and where."""
        assert failure.report
        positions = [failure.body[at] for at in (failure.report.site, failure.report.source) if at is not None]
        if failure.body.start < failure.position:
            positions.append(failure.body.start - 1)
        return list(map(self._corpus.line, [failure.position, *positions]))

    def _variants(self, suspect: Suspect) -> Iterator[tuple[Failure, list[Line]]]:
        """Other failures of the cause, with the lines that they say differently."""
        cause = suspect.cause
        # These may well be different faults, and then their numbers matter.
        form = str if cause.is_mixed or cause.count <= 1 + _VARIANTS else wording.without_numbers
        lines = {line.text for line in self.message(suspect.failure)}
        seen = set()
        files = Counter(each.report.file for each in cause.failures if each.report)
        # One that is alone in its file is the likeliest to have a cause of its own.
        others = sorted(cause.failures, key=lambda each: files[each.report.file] if each.report else 0)
        for other in (suspect.failure, *others):
            if other.report and (said := form(other.report.said)) not in seen:
                seen.add(said)
                if new := [line for line in self.message(other) if line.text not in lines]:
                    yield other, new

    def message(self, failure: Failure) -> list[Line]:
        """Of a test's report, or the rest of one that wraps."""
        indices = failure.report.message if failure.report else range(len(failure.body))
        return [self._corpus.line(failure.body[index]) for index in indices]

    def extent(self, failure: Failure) -> list[Line]:
        """All the lines that belong to it."""
        if failure.report:
            return list(map(self._corpus.line, failure.body))
        return blocks.of_failure(self._corpus, self._corpus.line(failure.position), self.message(failure))

    def _of_line(self, suspect: Suspect) -> Iterator[Exhibit]:
        line, sign = self._corpus.line(suspect.failure.position), suspect.cause.sign
        focus = suspect.failure.symptom.start
        if SIGNS[sign] < Weight.TELLING or suspect.cause.setting is Setting.INSIDE:
            yield self._anchor(suspect, [line], focus)
            return
        block = self.extent(suspect.failure)
        has_place = not suspect.is_definite or wording.place(line.text)
        details = [each for each in block[1 : 1 + blocks.DETAIL_LINES] if blocks.DETAIL.search(each.text)]
        own = [] if suspect.bearing <= Weight.AMONG_PASSED_TESTS else blocks.own_place(self._corpus, line, block)
        said = [*block[: 1 if has_place else 2], *self.message(suspect.failure), *details[:1]]
        yield (anchor := self._anchor(suspect, [*said, *own], focus))
        yield from self._trace(anchor, block)
        for other in self._outliers(suspect) if sign in _COMPARING and not anchor.is_aside else ():
            lines = [self._corpus.line(other.position)]
            yield Exhibit(lines, anchor.score * Weight.BLOCK, follows=anchor, is_lead_up=True)
        if suspect.is_definite or anchor.is_aside or sign is Sign.END or (sign is Sign.TEST and self._has_reports):
            return
        yield from surroundings(anchor, blocks.neighbours(self._corpus, line))
        if sign is Sign.TEST:
            yield from self._output_of(line, anchor.score * Weight.OUTPUT)

    def _output_of(self, verdict: Line, score: float) -> Iterator[Exhibit]:
        """What a test printed may be far from its verdict, but it comes under the test's name."""
        names = _NAME.findall(verdict.text)
        mentions = list(islice(self._mentions(verdict, names[-1]), _MOST_MENTIONS + 1)) if names else []
        for line in mentions if len(mentions) <= _MOST_MENTIONS else ():
            if line != verdict and (block := blocks.of_failure(self._corpus, line))[1:]:
                yield (anchor := Exhibit([line], score, "output"))
                yield from grown(anchor, traces.split(block, line).telling[1:])

    def _mentions(self, near: Line, name: str) -> Iterator[Line]:
        corpus, whole_word = self._corpus, re.compile(rf"{re.escape(name)}\b")
        middle = corpus.page_of(near.position)
        for index in range(max(0, middle - _MENTION_PAGES), min(len(corpus.pages), middle + _MENTION_PAGES)):
            page = corpus.pages[index]
            for offset, text in enumerate(corpus.texts(index) if page.file is near.file else ()):
                if name in text and whole_word.search(text):
                    yield corpus.line(page.start + offset)

    def _trace(self, anchor: Exhibit, lines: list[Line]) -> Iterator[Exhibit]:
        if not self._with_traces:
            return
        telling, padding = traces.split(lines, anchor.lines[0])
        exhibits = list(grown(anchor, [line for line in telling if line not in anchor.lines]))
        yield from exhibits[:1] if anchor.is_aside else exhibits
        if padding and not anchor.is_aside:
            yield Exhibit(padding, anchor.score * Weight.PADDING, follows=anchor, is_block=True)
