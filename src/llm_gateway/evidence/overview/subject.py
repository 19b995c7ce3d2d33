"""A loaded file, as the overviews read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from ...documents.passages import Kind, kind_of
from ...progress import Progress
from ..corpus import Corpus, File

_START = 8000


@dataclass(eq=False)
class Subject:
    corpus: Corpus
    file: File
    pages: list[int]
    progress: Progress

    @property
    def name(self) -> str:
        return self.file.name

    @cached_property
    def start(self) -> str:
        return (self.corpus.pages[self.pages[0]].text + "\n")[:_START] if self.pages else ""

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.file.text_name, self.start)

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first."""
        for pages in self._runs():
            self.progress.count("counting", pages[0], len(self.corpus.pages))
            for _, (numbers, text) in self.corpus.stretches(pages):
                if len(numbers) > numbers[-1] - numbers[0] + 1:  # Some line was drawn several times.
                    drawn = groupby(zip(numbers, text.split("\n"), strict=True), itemgetter(0))
                    text = "\n".join(" ".join(each.rstrip("\r") for _, each in line) for _, line in drawn)
                yield numbers[0], text

    def lines(self) -> Iterator[tuple[int, str]]:
        for first, text in self.blocks():
            yield from enumerate(text.split("\n"), first)

    def text(self) -> str:
        return "\n".join(text for _, text in self.blocks())

    def place(self, line: int) -> str:
        """The page, cell or sheet, where the file has them."""
        return self.file.place_of(line) or f"line {line}"

    def _runs(self) -> Iterator[list[int]]:
        """One page at a time, except where a line goes on over several."""
        run: list[int] = []
        last = 0
        for index in self.pages:
            numbers = self.corpus.pages[index].load().numbers
            if run and numbers[0] != last:
                yield run
                run = []
            run.append(index)
            last = numbers[-1]
        if run:
            yield run
