"""The text of all the files, held as UTF-8 in pages, so that it takes no more memory than it does on disk."""

import bisect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from . import clean
from .clean import ELLIPSIS

if TYPE_CHECKING:  # It brings asyncio, which a digest has no time to load.
    from ..progress import Progress

_PAGE = 64 * 1024
PAGES_AT_HAND = 24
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
    places: Sequence[tuple[int, str]] | None = None
    """For text that was taken out of a document: the first line of each page, cell or sheet, with its label."""

    @property
    def text_name(self) -> str:
        """A name that tells how its text is written."""
        return self.name if self.places is None else f"{self.name}.md"

    def place_of(self, line: int) -> str | None:
        """The label of the page, cell or sheet that the line with this number is in."""
        before = bisect.bisect_right(places := self.places or (), line, key=lambda place: place[0])
        return places[before - 1][1] if before else None


class Content(NamedTuple):
    numbers: Sequence[int]
    """Each line's number, as `grep -n` counts. The fragments of a very long or redrawn line share one."""
    text: str


class Page(NamedTuple):
    file: File
    start: int
    load: Callable[[], Content]

    @property
    def text(self) -> str:
        return self.load().text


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
        self.notes: list[str] = []
        """What was not read of its documents."""
        self._starts: list[int] = []
        self._content = lru_cache(PAGES_AT_HAND)(lambda index: self.pages[index].load())
        self._split = lru_cache(PAGES_AT_HAND)(lambda index: self._content(index).text.split("\n"))
        self.texts = lru_cache(PAGES_AT_HAND)(self._texts)
        self.line = lru_cache(50_000)(self._line)

    @property
    def lines(self) -> int:
        return sum(file.lines for file in self.files)

    @property
    def positions(self) -> int:
        return self.files[-1].end if self.files else 0

    def add(self, name: str, pieces: Iterable[str], progress: "Progress") -> None:
        """The text may be split anywhere."""

        def held() -> Iterator[tuple[Sequence[int], Callable[[], Content]]]:
            for numbers, content in _pages(pieces):
                self.size += len(data := content.encode(errors="replace"))
                progress.count("loading", len(self.files), None)
                yield numbers, partial(_decoded, numbers, data)

        self.add_pages(name, held())

    def add_pages(self, name: str, pages: Iterable[tuple[Sequence[int], Callable[[], Content]]]) -> None:
        """Takes each page's line numbers, and the way to get it."""
        file = File(name, self.positions, self.positions)
        for numbers, load in pages:
            self.pages.append(Page(file, file.end, load))
            self._starts.append(file.end)
            file.end, file.lines = file.end + len(numbers), numbers[-1]
        self.files.append(file)

    def only(self, files: Iterable[File]) -> "Corpus":
        """Some of the files, at positions of their own. The text is shared."""
        part, wanted = Corpus(), set(files)
        for file, pages in groupby(self.pages, lambda page: page.file):
            if file in wanted:
                part.add_pages(file.name, ((page.load().numbers, page.load) for page in pages))
        return part

    def page_of(self, position: int) -> int:
        return bisect.bisect_right(self._starts, position) - 1

    def after(self, line: Line, most: int) -> Iterator[Line]:
        return map(self.line, range(line.position + 1, min(line.file.end, line.position + 1 + most)))

    def before(self, line: Line, most: int) -> Iterator[Line]:
        """Nearest first."""
        return map(self.line, range(line.position - 1, max(line.file.start, line.position - most) - 1, -1))

    def is_fragment(self, line: Line) -> bool:
        return any(each.number == line.number for each in (*self.before(line, 1), *self.after(line, 1)))

    def unbroken(self) -> Iterator[tuple[File, int, str]]:
        """Each line with its number, its fragments joined again."""
        for (file, number), fragments in groupby(self, lambda line: (line.file, line.number)):
            yield file, number, "".join(_rejoined(fragment.raw for fragment in fragments))

    def stretches(self, pages: Iterable[int]) -> Iterator[tuple[File, Content]]:
        """The text of those pages, in one piece wherever they follow each other, and with long lines whole again."""
        for (file, _), run in groupby(enumerate(pages), lambda each: (self.pages[each[1]].file, each[1] - each[0])):
            contents = [self.pages[index].load() for _, index in run]
            numbers = [number for content in contents for number in content.numbers]
            text = "\n".join(content.text for content in contents)
            if len(numbers) > numbers[-1] - numbers[0] + 1:
                by_number = groupby(zip(numbers, text.split("\n"), strict=True), lambda line: line[0])
                lines = [(number, line) for number, parts in by_number for line in _rejoined(p for _, p in parts)]
                numbers, text = [number for number, _ in lines], "\n".join(line for _, line in lines)
            yield file, Content(numbers, text)

    def __iter__(self) -> Iterator[Line]:
        return map(self._line, range(self.positions))

    def _line(self, position: int) -> Line:
        page = self.pages[index := self.page_of(position)]
        offset = position - page.start
        return Line(position, page.file, self._content(index).numbers[offset], self._split(index)[offset])

    def _texts(self, index: int) -> list[str]:
        """The `text` of each line of a page."""
        return list(map(str.rstrip, clean.bare(self._content(index).text).split("\n")))


def content_of(text: str, first: int) -> Content:
    """Of whole lines, from the one numbered `first`."""
    lines = [line.strip("\r") for line in text.split("\n")] if "\r" in text else text.split("\n")
    text = "\n".join(lines)
    if max(map(len, lines)) <= _LONGEST_LINE and "\r" not in text:
        return Content(range(first, first + len(lines)), text)
    return _fragmented(lines, first)


def has_long_line(text: str) -> bool:
    """If so, `content_of` cuts it into fragments."""
    return max(map(len, text.split("\n"))) > _LONGEST_LINE


def _rejoined(fragments: Iterable[str]) -> Iterator[str]:
    """The fragments of one line, as each of the times that it was drawn."""
    pieces: list[str] = []
    for fragment in fragments:
        if pieces and not pieces[-1].endswith("\r"):
            pieces[-1:] = pieces[-1].removesuffix(ELLIPSIS), fragment[len(ELLIPSIS) + _OVERLAP :]
        else:
            yield from ["".join(pieces)] if pieces else ()
            pieces = [fragment]
    yield "".join(pieces)


def _decoded(numbers: Sequence[int], data: bytes) -> Content:
    return Content(numbers, data.decode())


def _pages(pieces: Iterable[str]) -> Iterator[Content]:
    number, held = 1, ""
    chunks = _chunks(pieces)
    while (chunk := next(chunks, "")) or held:
        whole, newline, held = (held + (chunk or "\n")).rpartition("\n")
        if newline:
            yield content_of(whole, number)
            number += whole.count("\n") + 1
        elif len(held) > _PAGE:  # A line that goes on: its start need not wait for its end.
            yield _fragmented([held + ELLIPSIS], number)
            held = ELLIPSIS + held[-_OVERLAP:]


def _chunks(pieces: Iterable[str]) -> Iterator[str]:
    """Each of a page's size, but for the last."""
    held = ""
    for piece in pieces:
        held += piece
        whole = len(held) - len(held) % _PAGE
        yield from (held[start : start + _PAGE] for start in range(0, whole, _PAGE))
        held = held[whole:]
    yield held


def _fragmented(lines: list[str], first: int) -> Content:
    pieces = [
        (number, piece)
        for number, line in enumerate(lines, first)
        for drawn in _REDRAW.findall(line) or [""]
        for piece in _fragments(drawn)
    ]
    return Content([number for number, _ in pieces], "\n".join(piece for _, piece in pieces))


def _fragments(line: str) -> Iterator[str]:
    if len(line) <= _LONGEST_LINE:
        yield line
        return
    for start in range(0, len(line) - _OVERLAP, _FRAGMENT - _OVERLAP):
        end = start + _FRAGMENT
        yield ELLIPSIS * (start > 0) + line[start:end] + ELLIPSIS * (end < len(line))
