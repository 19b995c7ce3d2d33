"""One pass over a run's output, which folds its failures by their cause. Its memory does not grow with the input."""

import bisect
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile

from ..corpus import Corpus, File
from . import reports, wording
from .blocks import DETAIL, DETAIL_LINES, indent
from .extents import Body, Extents
from .reports import Report
from .rules import CLOSING, LOCATED, VERDICTS, Layout, Sign
from .signs import Symptom, sign_of

_MOST_CAUSES = 10_000
_MOST_OF_A_KIND = 4_000  # So that there is room left for the other kinds.
_MOST_REMEMBERED = 200_000
_MOST_NAMED = 500
_MOST_KEPT = 15_000  # Failures in all. Past that, a cause keeps only its first and its last.
_MOST_LOOKALIKES = 15  # More assertions of one form than a digest could show each in full.
TITLE_LINES = 4
_FEW = 2
_LONGEST_MESSAGE = 400
_TEST_OUTPUT = 40

_HAS_A_BLOCK = frozenset({Sign.FATAL, Sign.ERROR, Sign.ASSERTION, Sign.WARNING, *LOCATED})
_ARROW = re.compile(r"\s*(?:-->|┌─|│ +on) ")
_NUMBERED = re.compile(r" +\d+\) ")
_NAME_PARTS = re.compile(r"::|[.#]| [›>] ")


class Setting(Enum):
    ALONE = auto()
    BESIDE_FAILED_TEST = auto()
    AMONG_PASSED_TESTS = auto()
    """Tests log errors on purpose."""
    INSIDE = auto()
    """In the report or the trace of another failure."""


@dataclass(frozen=True)
class Failure:
    position: int
    """Of the line that names the test, or of the error."""
    symptom: Symptom
    body: range = range(0)
    """A test's report, or the rest of a message that wraps."""
    report: Report | None = None


@dataclass(eq=False)
class Cause:
    file: File
    kind: str
    setting: Setting
    is_told: bool
    """False for failed tests of which the output gives only the names."""
    failures: list[Failure] = field(default_factory=list)
    """The first few, and the last."""
    count: int = 0
    is_mixed: bool = False
    """Its failures only look alike, and may have several causes."""

    @property
    def sign(self) -> Sign:
        return self.failures[0].symptom.sign

    def add(self, failure: Failure, most: int = _MOST_NAMED) -> None:
        self.count += 1
        self.failures[most:] = [failure]


def name_of(symptom: Symptom, line: str, below: Iterable[str]) -> str:
    """Of the test that the line says has failed. In a numbered list it may go on below, up to a colon."""
    if _NUMBERED.match(line):
        for text in takewhile(lambda text: text and sign_of(text) in (None, Sign.MENTION, Sign.TROUBLE), below):
            if text.endswith(":"):
                return text.strip().removesuffix(":")
    return found["name"] if (found := symptom.rule.pattern.search(line.rstrip())) else ""


def short_name(name: str) -> str:
    """What is the same in all the ways that a tool names a test."""
    stem, bracket, parameters = name.partition("[")
    if stem.endswith(".py"):  # A whole module that could not be collected.
        return stem
    return _NAME_PARTS.split(stem.partition("(")[0].strip())[-1] + bracket + parameters


class Census:
    """Every cause in a corpus, in the order in which they first appear."""

    def __init__(self, corpus: Corpus, on_page: Callable[[int], None]) -> None:
        self.causes: list[Cause] = []
        self.listings: dict[tuple[File, str], Failure] = {}
        """By name, the entries in lists of failed tests."""
        self.echoes: list[range] = []
        """Where a tool lists or prints a failure again."""
        self.lines = 0
        """That have a sign of failure."""
        self.overflow = 0
        """Failures that were not folded, since there were too many causes."""
        self._corpus = corpus
        self._by_likeness: dict[Hashable, Cause] = {}
        self._of_kind: dict[str, int] = {}
        self._seen: set[int] = set()
        self._reported: set[int] = set()
        self._inside_until = 0
        self._is_in_script = False
        self._kept = 0
        self._extents = Extents(corpus)
        for index in range(len(corpus.pages)):
            on_page(index)
            self._scan(index)
        self._add_unreported()
        self._fold_lookalikes()

    def _scan(self, page_index: int) -> None:
        page, lines = self._corpus.pages[page_index], self._corpus.texts(page_index)
        symptoms = self._extents.symptoms(page_index)
        verdicts = [index for index, symptom in symptoms.items() if symptom.sign in VERDICTS]
        scripts = self._scripts(lines, is_first=page.start == page.file.start)
        for index, symptom in symptoms.items():
            if symptom.sign is Sign.PASSED or index in scripts:
                continue
            self.lines += 1
            failure = Failure(page.start + index, symptom)
            if symptom.sign is Sign.TEST:
                self._add_test(page.file, failure, lines[index])
            elif failure.position < self._inside_until and symptom.sign is not Sign.END:
                self._add_line(page.file, failure, lines[index], Setting.INSIDE)
            else:
                self._add_line(page.file, failure, lines[index], _setting(index, verdicts, symptoms))

    def _scripts(self, lines: list[str], *, is_first: bool) -> set[int]:
        """GitHub Actions prints each step's script before it runs. Error messages in there have not happened."""
        self._is_in_script &= not is_first
        found = set()
        for index, line in enumerate(lines if self._is_in_script or "##[group]Run " in "".join(lines) else ()):
            if "##[" in line:
                self._is_in_script = "##[group]Run " in line
            elif self._is_in_script:
                found.add(index)
        return found

    def _add_test(self, file: File, failure: Failure, line: str) -> None:
        below = (text for text, _ in self._extents.lines(file, failure.position + 1, TITLE_LINES))
        name = name_of(failure.symptom, line, below)
        start, body = self._report(file, failure, name, indent(line))
        symptoms = {index: symptom for index, (_, symptom) in enumerate(body) if symptom}
        if not (report := reports.read(name, [text for text, _ in body], symptoms) if body else None):
            if len(self.listings) < _MOST_REMEMBERED // 4:
                self.listings[file, name] = failure
            else:
                self.overflow += 1
            return
        self._inside_until = max(self._inside_until, start + len(body))
        if len(self._reported) < _MOST_REMEMBERED:
            self._reported.add(hash((file, short_name(name))))
        if not self._is_repeat((file, report.identity), range(min(start, failure.position), start + len(body))):
            failure = Failure(failure.position, failure.symptom, range(start, start + len(body)), report)
            self._add(file, failure, [(file, each) for each in report.likenesses], report.kind, Setting.ALONE)

    def _report(self, file: File, heading: Failure, name: str, depth: int) -> tuple[int, Body]:
        rule = heading.symptom.rule
        if rule.layout is Layout.ELSEWHERE:
            return 0, []
        start, body = self._extents.below(file, heading.position, rule, depth)
        if rule.layout is Layout.EARLIER and not any(text for text, _ in body):
            start, body = self._extents.earlier(file, heading.position, name)
            self._disown(range(start, start + len(body)))
        return start, body

    def _disown(self, body: range) -> None:
        """Errors that were taken to stand alone have turned out to be a test's."""
        for cause in reversed(self.causes[max(0, len(self.causes) - len(body)) :]):
            if cause.failures[0].position in body and cause.sign is not Sign.TEST:
                cause.setting = Setting.INSIDE

    def _add_line(self, file: File, failure: Failure, line: str, setting: Setting) -> None:
        sign, said = failure.symptom.sign, line[:_LONGEST_MESSAGE]
        if setting is not Setting.INSIDE and sign in _HAS_A_BLOCK:
            rest = self._extents.wrapped(file, failure.position, line) if sign in LOCATED else []
            block = self._extents.block(file, failure.position + len(rest), line)
            self._inside_until = failure.position + 1 + len(rest) + len(block)
            if rest:
                failure = replace(failure, body=range(failure.position + 1, failure.position + 1 + len(rest)))
                said = " ".join([said, *rest])
            if "Traceback (" in line and block and self._inside_until < file.end:
                self._add_exception(file, replace(failure, position=self._inside_until), block, setting)
                return
            details = [found[0] for text in block[:DETAIL_LINES] if (found := DETAIL.search(text))]
            said = "\n".join([said, *(details or (block if line.endswith(":") else []))[:1]])
            place = wording.place(line) or next((wording.place(text) for text in block[:2] if _ARROW.match(text)), "")
            extent = range(failure.position, self._inside_until)
            if place and sign is not Sign.ERROR and self._is_repeat((file, line, place, *block[:1]), extent):
                return
        kind, likeness = _generalised(said, is_loose=sign is Sign.WARNING or setting is Setting.INSIDE)
        if sign is Sign.END:  # Each marks a step of its own.
            likeness += str(failure.position)
        self._add(file, failure, [(file, sign, setting, likeness)], kind, setting)

    def _add_exception(self, file: File, failure: Failure, frames: list[str], setting: Setting) -> None:
        """Python puts it below its frames, and its name need have no sign of failure."""
        self._inside_until += 1
        said = next(self._extents.lines(file, failure.position, 1))[0][:_LONGEST_MESSAGE]
        site = next(filter(None, map(wording.place, reversed(frames))), "")
        self._add(file, failure, [(file, setting, site, wording.without_values(said))], wording.kind(said), setting)

    def _add_unreported(self) -> None:
        for (file, name), failure in self.listings.items():
            if hash((file, short_name(name))) in self._reported:
                self.echoes.append(range(failure.position, failure.position + 1))
            else:
                text = next(self._extents.lines(file, failure.position, 1))[0]
                said = failure.symptom.rule.said(text)
                likeness = file, failure.symptom.rule, wording.without_numbers(said) or name
                self._add(
                    file, failure, [likeness], wording.kind(said) or "unexplained", Setting.ALONE, is_told=bool(said)
                )

    def _fold_lookalikes(self) -> None:
        """One wrong result can fail many assertions, each in a test of its own. Nothing but their form links them."""
        by_form: defaultdict[tuple[File, str], list[Cause]] = defaultdict(list)
        for cause in self.causes:
            if (report := cause.failures[0].report) and report.form and cause.count <= _FEW:
                by_form[cause.file, report.form].append(cause)
            elif not report and cause.sign is Sign.TEST and cause.count > _FEW:
                cause.is_mixed = cause.is_told and reports.is_assertion(cause.kind)
        folded = set()
        for first, *others in by_form.values():
            if len(others) >= _MOST_LOOKALIKES:
                first.is_mixed = True
                folded.update(others)
                for other in others:
                    for failure in other.failures:
                        first.add(failure)
        self.causes = [cause for cause in self.causes if cause not in folded]

    def _is_repeat(self, identity: Hashable, extent: range) -> bool:
        if (key := hash(identity)) in self._seen:
            self.echoes += [extent] if len(self.echoes) < _MOST_KEPT else []
            return True
        if len(self._seen) < _MOST_REMEMBERED:
            self._seen.add(key)
        return False

    def _add(
        self,
        file: File,
        failure: Failure,
        likenesses: list[Hashable],
        kind: str,
        setting: Setting,
        is_told: bool = True,
    ) -> None:
        keys = list(map(hash, likenesses))
        cause = next(filter(None, map(self._by_likeness.get, keys)), None)
        if not cause:
            is_full = len(self.causes) >= _MOST_CAUSES * (1 if kind in self._of_kind else 2)
            if is_full or self._of_kind.get(kind, 0) >= _MOST_OF_A_KIND:
                self.overflow += setting is not Setting.INSIDE
                return
            self._of_kind[kind] = self._of_kind.get(kind, 0) + 1
            self.causes.append(cause := Cause(file, kind, setting, is_told))
        has_room = cause.count < _MOST_NAMED and self._kept < _MOST_KEPT
        if has_room or not cause.count:
            self._by_likeness.update(dict.fromkeys(keys, cause))
            self._kept += 1
        cause.add(failure, _MOST_NAMED if has_room else max(1, len(cause.failures) - 1))


@lru_cache(4096)
def _generalised(said: str, *, is_loose: bool) -> tuple[str, str]:
    """Its kind, and what lines of the same cause have in common."""
    said = wording.without_places(said)
    likeness = wording.without_digits(wording.without_values(said)) if is_loose else wording.without_numbers(said)
    return wording.kind(said), likeness


def _setting(index: int, verdicts: list[int], symptoms: dict[int, Symptom]) -> Setting:
    """An error belongs to the verdict before it or, with other runners, after it."""
    if symptoms[index].sign in LOCATED | CLOSING | {Sign.END, Sign.WARNING}:
        return Setting.ALONE
    after = bisect.bisect_left(verdicts, index)
    nearest = verdicts[max(0, after - 1) : after + 1]
    failed = [each for each in nearest if symptoms[each].sign is Sign.TEST]
    if any(abs(each - index) <= _TEST_OUTPUT for each in failed):
        return Setting.BESIDE_FAILED_TEST
    is_before_the_first = not after and nearest and nearest[0] - index <= _FEW
    return Setting.AMONG_PASSED_TESTS if (len(nearest) == 2 or is_before_the_first) and not failed else Setting.ALONE
