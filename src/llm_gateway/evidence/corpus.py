"""The text of all the files, held as UTF-8 in pages, so that it takes no more memory than it does on disk."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import IO

from ..files.masking import mask_stream
from ..progress import Progress
from . import clean
from .clean import ELLIPSIS

_PAGE = 64 * 1024
_LONGEST_LINE = 4000
_FRAGMENT, _OVERLAP = 1200, 200
_REDRAW = re.compile(r"[^\r]+\r?")


@dataclass(eq=False)
class File:
    name: str
    start: int
    """The position of its first line. Positions run through the whole corpus."""
    end: int = 0
    lines: int = 0


@dataclass(frozen=True)
class Page:
    file: File
    start: int
    numbers: Sequence[int]
    """Each line's number, as `grep -n` counts. The fragments of a very long or redrawn line share one."""
    data: bytes

    @property
    def text(self) -> str:
        return self.data.decode()


@dataclass(frozen=True)
class Line:
    position: int
    file: File = field(compare=False)
    number: int = field(compare=False)
    raw: str = field(compare=False)

    @cached_property
    def text(self) -> str:
        return clean.bare(self.raw).rstrip()


class Corpus:
    def __init__(self) -> None:
        self.files: list[File] = []
        self.pages: list[Page] = []
        self.size = 0
        self._starts: list[int] = []
        self._split = lru_cache(64)(lambda index: self.pages[index].text.split("\n"))
        self.line = lru_cache(50_000)(self._line)

    @property
    def lines(self) -> int:
        return sum(file.lines for file in self.files)

    @property
    def positions(self) -> int:
        return self.files[-1].end if self.files else 0

    def add(self, name: str, text: IO[str], progress: Progress) -> None:
        file = File(name, self.positions, self.positions)
        for numbers, content in _pages(text):
            page = Page(file, file.end, numbers, content.encode(errors="replace"))
            self.pages.append(page)
            self._starts.append(page.start)
            file.end, file.lines = file.end + len(numbers), numbers[-1]
            self.size += len(page.data)
            progress.count("loading", len(self.files), None)
        self.files.append(file)

    def after(self, line: Line, most: int) -> Iterator[Line]:
        return map(self.line, range(line.position + 1, min(line.file.end, line.position + 1 + most)))

    def before(self, line: Line, most: int) -> Iterator[Line]:
        """Nearest first."""
        return map(self.line, range(line.position - 1, max(line.file.start, line.position - most) - 1, -1))

    def is_fragment(self, line: Line) -> bool:
        return any(each.number == line.number for each in (*self.before(line, 1), *self.after(line, 1)))

    def unbroken(self) -> Iterator[tuple[File, int, str]]:
        """Each line with its number, its fragments joined again. Exact for lines of up to a page."""
        for (file, number), fragments in groupby(self, lambda line: (line.file, line.number)):
            text, *rest = (fragment.raw for fragment in fragments)
            for fragment in rest:
                if text.endswith("\r"):
                    text += fragment
                else:
                    text = text.removesuffix(ELLIPSIS) + fragment[len(ELLIPSIS) + _OVERLAP :]
            yield file, number, text

    def __iter__(self) -> Iterator[Line]:
        return map(self._line, range(self.positions))

    def _line(self, position: int) -> Line:
        index = bisect.bisect_right(self._starts, position) - 1
        page = self.pages[index]
        offset = position - page.start
        return Line(position, page.file, page.numbers[offset], self._split(index)[offset])


def _pages(text: IO[str]) -> Iterator[tuple[Sequence[int], str]]:
    number, held = 1, ""
    windows = mask_stream(_cleaned(text))
    chunks = (window[start : start + _PAGE] for window in windows for start in range(0, len(window), _PAGE))
    while (chunk := next(chunks, "")) or held:
        whole, newline, held = (held + (chunk or "\n")).rpartition("\n")
        if newline:
            lines = [line.strip("\r") for line in whole.split("\n")] if "\r" in whole else whole.split("\n")
            content = "\n".join(lines)
            if max(map(len, lines)) <= _LONGEST_LINE and "\r" not in content:
                yield range(number, number + len(lines)), content
            else:
                yield _fragmented(lines, number)
            number += len(lines)
        elif len(held) > _PAGE:  # A line that goes on: its start need not wait for its end.
            yield _fragmented([held[: -_OVERLAP // 2] + ELLIPSIS], number)
            held = ELLIPSIS + held[-_OVERLAP * 2 :]


def _cleaned(text: IO[str]) -> Iterator[str]:
    """Without what could stand inside a word, and so hide it from the search or from masking."""
    # Beside line feeds, a carriage return only redraws its line. Without any, it is what ends one.
    has_line_feeds = any("\n" in chunk for chunk in iter(partial(text.read, _PAGE), ""))
    text.seek(0)
    while chunk := text.read(_PAGE) + text.readline(_PAGE):
        chunk = clean.COLOUR.sub("", clean.without_nuls(chunk))
        yield chunk if has_line_feeds else chunk.replace("\r", "\n")


def _fragmented(lines: list[str], first: int) -> tuple[list[int], str]:
    pieces = [
        (number, piece)
        for number, line in enumerate(lines, first)
        for drawn in _REDRAW.findall(line) or [""]
        for piece in _fragments(drawn)
    ]
    return [number for number, _ in pieces], "\n".join(piece for _, piece in pieces)


def _fragments(line: str) -> Iterator[str]:
    if len(line) <= _LONGEST_LINE:
        yield line
        return
    for start in range(0, len(line) - _OVERLAP, _FRAGMENT - _OVERLAP):
        end = start + _FRAGMENT
        yield ELLIPSIS * (start > 0) + line[start:end] + ELLIPSIS * (end < len(line))
