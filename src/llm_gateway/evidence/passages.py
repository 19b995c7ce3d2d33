"""The passages of a corpus, each with its place."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..documents import passages
from ..documents.passages import Kind, Passage
from ..progress import Progress
from . import clean
from .citations import Span
from .corpus import Content, Corpus, File

_SHORT_LINE = 160
_SENTENCE = re.compile(r".{30,240}?(?:[.!?;。](?:\s+|$)|$)|.{1,240}(?:\s+|$)|.{1,240}")
_UNIT = re.compile(r"\b(?:cell|row) \d+$")
_MOST_PARSED, _LONGEST_KEPT = 2000, 300_000

_parsed: dict[tuple[str, bytes], list[Passage]] = {}


class Stretch(NamedTuple):
    """Lines of one file that follow each other."""

    file: File
    kind: Kind
    content: Content


@dataclass(eq=False, slots=True)
class Candidate:
    stretch: Stretch
    passage: Passage
    row: int
    """Of its first line, in the stretch."""

    @property
    def file(self) -> File:
        return self.stretch.file

    @property
    def kind(self) -> Kind:
        return self.stretch.kind

    @property
    def text(self) -> str:
        return self.stretch.content.text[self.passage.start : self.passage.end]

    @property
    def shape(self) -> str:
        """Entries and records that differ only in their numbers mean the same."""
        is_formulaic = self.kind in (Kind.LOG, Kind.TABLE, Kind.JSON)
        return clean.shape(clean.bare(self.text)).rstrip() if is_formulaic else self.text

    def lines(self) -> list[Span]:
        """All but the blank ones."""
        numbers, whole = self.stretch.content
        spans, at = [], self.passage.start
        for row, text in enumerate(self.text.split("\n"), self.row):
            if text.strip():
                end = at + len(text)
                is_cut = at > 0 and whole[at - 1] != "\n", whole[end : end + 1] not in "\n"
                spans.append(Span(self.file, numbers[row], at, text, *is_cut, title=self.passage.title))
            at += len(text) + 1
        return spans

    def sentences(self) -> Iterator[Span]:
        """Its lines, the long ones in parts."""
        for line in self.lines():
            if self.kind is not Kind.PROSE or len(line.text) <= _SHORT_LINE:
                yield line
                continue
            for found in _SENTENCE.finditer(line.text):
                yield line._replace(
                    at=line.at + found.start(),
                    text=found[0],
                    is_cut_before=line.is_cut_before or found.start() > 0,
                    is_cut_after=line.is_cut_after or found.end() < len(line.text),
                )


def kinds_of(corpus: Corpus) -> dict[File, Kind]:
    """Of the files that are not empty."""
    first_pages = (page for page in corpus.pages if page.start == page.file.start)
    return {page.file: passages.kind_of(page.file.text_name, page.text) for page in first_pages}


def candidates(
    stretches: Iterable[tuple[File, Content]], kinds: dict[File, Kind], progress: Progress
) -> list[Candidate]:
    found: list[Candidate] = []
    for done, (file, content) in enumerate(stretches):
        progress.count("splitting", done, None)
        stretch, row = Stretch(file, kinds[file], content), 0
        for passage in _apart(_split(content.text, file.text_name, stretch.kind), stretch):
            found.append(Candidate(stretch, passage, row))
            row += content.text.count("\n", passage.start, passage.end)
    return found


def _apart(found: list[Passage], stretch: Stretch) -> Iterator[Passage]:
    """Short paragraphs share a passage, but a notebook's cells and a sheet's rows each stand alone."""
    numbers, text = stretch.content
    firsts = {line for line, label in stretch.file.places or () if _UNIT.search(label)}
    lines = zip(numbers, re.finditer("^", text, re.MULTILINE), strict=True) if firsts else ()
    cuts = [line.start() for number, line in lines if number in firsts]
    for passage in found:
        for cut in cuts[bisect_right(cuts, passage.start) : bisect_left(cuts, passage.end)]:
            yield passage._replace(end=cut)
            passage = Passage(cut, passage.end, passage.title)
        yield passage


def _split(text: str, name: str, kind: Kind) -> list[Passage]:
    """Parsing code takes a third of a question's time, and a server is mostly asked about the same files again."""
    if kind is not Kind.CODE or len(text) > _LONGEST_KEPT:
        return passages.split(text, name, kind)
    key = name, hashlib.blake2b(text.encode()).digest()
    if (found := _parsed.get(key)) is None:
        if len(_parsed) >= _MOST_PARSED:
            _parsed.clear()
        found = _parsed[key] = passages.split(text, name, kind)
    return found
