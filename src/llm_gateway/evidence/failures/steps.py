"""Where a run's steps failed, and what led up to that."""

import bisect
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from .. import clean
from ..corpus import Corpus, File, Line
from ..selection import Exhibit
from ..weights import Weight
from . import wording
from .causes import Cause
from .rules import Sign
from .signs import sign_of
from .tools import CLEAN_UP

_TAIL_LINES = 14
_TAIL_REACH = 2000
_LAST_PROGRESS = 6
_SCRIPT_LINES = 12
_STEP_PAGES = 100
_MOST_UNMARKED_LOGS = 3
_LISTED = frozenset({Sign.TEST, Sign.FINDING, Sign.DIAGNOSTIC, Sign.WARNING})
_STEP = re.compile(r"\n(?:##\[group\]Run |##\[section\]Starting|Step \d+/\d+ :)")
_COMMAND = re.compile(r"\n(?:\$|\++) [\w./]")
_STEP_DETAIL = re.compile(r"shell: |env:|with:|##\[")


class Steps:
    def __init__(self, corpus: Corpus, causes: Sequence[Cause]) -> None:
        self._corpus = corpus
        marks: defaultdict[File, list[Line]] = defaultdict(list)
        for cause in causes:
            if cause.sign is Sign.END:
                marks[cause.file].append(corpus.line(cause.failures[0].position))
        self.are_marked = bool(marks)
        """It is the log of a CI system, and not the output of one command."""
        self._ends = {file: _ends(lines) for file, lines in marks.items()}
        if len(corpus.files) <= _MOST_UNMARKED_LOGS:  # In a log that doesn't say, the end is its last line.
            self._ends |= {file: [file.end - 1] for file in corpus.files if file not in marks and file.lines}
        self._starts = {end: self._last_before(end, _STEP) for ends in self._ends.values() for end in ends}

    def bearing(self, file: File, position: int, *, is_verdict: bool) -> float:
        """How likely a sign is to be part of the failure, going by where it stands."""
        ends = self._ends.get(file, [file.end])
        if (index := bisect.bisect_left(ends, position)) == len(ends):
            return Weight.AFTER_THE_END
        advantage = math.exp((position - ends[index]) / Weight.NEAR_LINES)
        nearness = Weight.FAR_FROM_THE_END + (1 - Weight.FAR_FROM_THE_END) * advantage
        if (start := self._starts.get(ends[index])) and position < start.position:
            return Weight.EARLIER_STEP * (1 if is_verdict else nearness)
        return Weight.FAILED_TEST if is_verdict else nearness

    def is_in_failed_step(self, line: Line) -> bool:
        return self.bearing(line.file, line.position, is_verdict=True) >= Weight.FAILED_TEST

    def lead_up(self) -> Iterator[Exhibit]:
        weight = 1.0 if len(self._ends) == 1 else Weight.SEVERAL_LOGS
        for end, start in self._starts.items():
            for distance, line in enumerate(self.last_words(end)):
                yield Exhibit([line], weight * Weight.LAST_WORDS * Weight.FURTHER**distance, is_lead_up=True)
            if start:
                yield from self._script(start, weight)
            elif command := self._last_before(end, _COMMAND):
                yield Exhibit([command], weight * Weight.COMMAND, is_lead_up=True)

    def last_words(self, end: int) -> Iterator[Line]:
        """From the last. A step that hangs repeats itself, and that counts once, as does a list of errors."""
        shapes: set[object] = set()
        for line in chain([last := self._corpus.line(end)], self._corpus.before(last, _TAIL_REACH)):
            if line.text.startswith("##[endgroup]") or len(shapes) >= _TAIL_LINES:
                break
            if (shape := clean.shape(line.text)) in shapes or not any(map(str.isalnum, line.text)):
                continue
            sign = sign_of(line.text)
            # The last tests to start or pass show where a run hung. Earlier ones show nothing.
            is_progress = sign in (Sign.PASSED, Sign.HARMLESS) and len(shapes) >= _LAST_PROGRESS
            if is_progress or (not sign and shapes and wording.is_library(line.text)):
                continue
            if sign not in _LISTED or sign not in shapes:
                yield line
            shapes.update([shape, sign] if sign in _LISTED else [shape])

    def _script(self, start: Line, weight: float) -> Iterator[Exhibit]:
        yield Exhibit([start], weight * Weight.COMMAND, is_lead_up=True)
        for distance, line in enumerate(self._corpus.after(start, _SCRIPT_LINES)):
            if _STEP_DETAIL.match(line.text):
                break
            if line.text:
                yield Exhibit([line], weight * Weight.SCRIPT * Weight.FURTHER**distance, is_lead_up=True)

    def _last_before(self, end: int, pattern: re.Pattern[str]) -> Line | None:
        corpus, last = self._corpus, self._corpus.page_of(end)
        for index in range(last, max(-1, last - _STEP_PAGES), -1):
            page = corpus.pages[index]
            if page.file is not corpus.pages[last].file:
                break
            text = "\n" + "\n".join(corpus.texts(index)[: end - page.start])
            if starts := [found.start() for found in pattern.finditer(text)]:
                return corpus.line(page.start + text.count("\n", 0, starts[-1]))
        return None


def _ends(marks: list[Line]) -> list[int]:
    exits = [line.position for line in marks if "exit code" in line.text]
    clean_ups = [line.position for line in marks if CLEAN_UP.pattern.match(line.text)]
    return clean_ups[:1] or sorted({*exits[:3], *exits[-1:], marks[-1].position})
