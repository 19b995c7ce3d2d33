"""How far the lines that belong to a failure reach. It works on plain text, since it runs for every failure."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from ..corpus import Corpus, File
from . import wording
from .blocks import FRAME, indent, shares_label
from .rules import CLOSING, LOCATED, VERDICTS, Layout, Sign, SignRule
from .signs import Examiner, Symptom

_LONGEST_REPORT = 1500
_LONGEST_BLOCK = 120
_LONGEST_WRAP = 8
_EARLIER_PAGES = 8
_SECTION_END = re.compile(r"={5,} .* ={5,}$|##\[|failures:$|\[(?:INFO|ERROR)\]|-{6}$|Ran \d+ test|⎯+\[|\s+Start +\d+: ")
_STARTING = re.compile(r"(?:=== (?:RUN|NAME|CONT|PAUSE)|\[ RUN +\]) +([^\s,]+)|Test [Cc]ase '(.*)' started")

Body = list[tuple[str, Symptom | None]]


class Extents:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._shared_start = 0
        self._starts = lru_cache(_EARLIER_PAGES + 1)(self._starts_on)
        examiner = Examiner()
        self.symptoms = lru_cache(16)(lambda index: examiner.symptoms("\n".join(corpus.texts(index))))

    def lines(self, file: File, start: int, most: int) -> Iterator[tuple[str, Symptom | None]]:
        end = min(file.end, start + most)
        while start < end:
            page_index = self._corpus.page_of(start)
            first, lines = self._corpus.pages[page_index].start, self._corpus.texts(page_index)
            symptoms = self.symptoms(page_index)
            for index in range(start - first, min(len(lines), end - first)):
                yield lines[index], symptoms.get(index)
            start = first + len(lines)

    def below(self, file: File, heading: int, rule: SignRule, depth: int) -> tuple[int, Body]:
        """The report under the line that names a failed test, and where it starts."""
        start = heading + 1
        if rule.layout is Layout.SHARED:
            if start > self._shared_start:
                others = takewhile(lambda each: each[1] and each[1].rule is rule, self.lines(file, start, file.end))
                self._shared_start = start + sum(1 for _ in others)
            start = self._shared_start
        is_section = rule.layout in (Layout.SECTION, Layout.SHARED)
        is_paragraph = False
        body: Body = []
        for text, symptom in self.lines(file, start, _LONGEST_REPORT):
            sign = symptom and symptom.sign
            is_outer = bool(text) and indent(text) <= depth
            if sign is Sign.END or (sign in VERDICTS and (is_outer or not is_section)):
                break
            if is_section:
                if (sign in CLOSING and is_outer and body and not body[-1][0]) or _SECTION_END.match(text):
                    break
            elif sign is Sign.FINDING and not body:
                break
            elif is_outer:
                # An error right below the name is the test's own, though it is not indented.
                is_paragraph |= not body and sign in (Sign.FATAL, Sign.ERROR, Sign.ASSERTION)
                if not is_paragraph or sign in CLOSING or (body and not body[-1][0] and not FRAME.match(text)):
                    break
            body.append((text, symptom))
        return start, body

    def earlier(self, file: File, verdict: int, name: str) -> tuple[int, Body]:
        """What the test printed as it ran."""
        for start in self._mentions(file, verdict, name):
            body = []
            for text, symptom in self.lines(file, start + 1, _LONGEST_REPORT):
                if _STARTING.match(text) or (symptom and symptom.sign in VERDICTS):
                    break
                body.append((text, symptom))
            if body:
                return start + 1, body
        return 0, []

    def _mentions(self, file: File, verdict: int, name: str) -> Iterator[int]:
        """Where the test started or went on, latest first."""
        last = self._corpus.page_of(verdict)
        for page_index in range(last, max(-1, last - _EARLIER_PAGES), -1):
            is_same_file = self._corpus.pages[page_index].file is file
            for position, is_start in reversed(self._starts(page_index).get(name, []) if is_same_file else []):
                if position < verdict:
                    yield position
                    if is_start:
                        return

    def _starts_on(self, page_index: int) -> dict[str, list[tuple[int, bool]]]:
        starts: dict[str, list[tuple[int, bool]]] = {}
        for position, text in enumerate(self._corpus.texts(page_index), self._corpus.pages[page_index].start):
            if found := _STARTING.match(text):
                is_start = not text.startswith(("=== NAME", "=== CONT", "=== PAUSE"))
                starts.setdefault(found[1] or found[2], []).append((position, is_start))
        return starts

    def wrapped(self, file: File, position: int, line: str) -> list[str]:
        """The rest of a compiler's message that goes on below it, up to the indented line of source."""
        rest: list[str] = []
        for text, symptom in self.lines(file, position + 1, _LONGEST_WRAP + 1):
            if indent(text) > indent(line):
                return rest
            if not text or wording.place(text) or (symptom and symptom.sign in LOCATED | VERDICTS | CLOSING):
                break
            rest.append(text)
        return []

    def block(self, file: File, position: int, line: str) -> list[str]:
        """The lines below an error that plainly go on with it."""
        block: list[str] = []
        depth = indent(line)
        for text, symptom in self.lines(file, position + 1, _LONGEST_BLOCK):
            sign = symptom and symptom.sign
            if not text or sign in LOCATED or sign in VERDICTS or sign in CLOSING or sign is Sign.WARNING:
                break
            is_announced = not block and line.endswith(":")
            if not (indent(text) > depth or is_announced or FRAME.match(text) or shares_label(line, text)):
                break
            block.append(text)
        return block
