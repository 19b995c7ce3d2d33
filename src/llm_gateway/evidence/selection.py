"""Orders the exhibits of a failed run, each a few lines that belong together, by what each adds for its length."""

import heapq
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from . import clean
from .corpus import Line
from .weights import Weight

FAILURE_WIDTH = 320
"""The most that is shown of a line of a failed run."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_CODE_FRAME = re.compile(r" *+\d* *[|^~]")
_SUBSTANTIAL = 12  # Shorter lines, such as a lone bracket, are equal by chance and are no repeats.
_HEAD_LINES = 3


@dataclass(frozen=True, eq=False)
class Exhibit:
    lines: Sequence[Line]
    """The first is what it is about."""
    score: float
    kind: object = None
    focus: int | None = None
    family: str = ""
    follows: "Exhibit | None" = None
    """It is worth showing only once that one is."""
    is_block: bool = False
    is_lead_up: bool = False
    """It matters for where it stands, even if its words have all been seen."""
    is_aside: bool = False
    """It is probably not part of the failure, so a few of its kind are enough."""


def grown(anchor: Exhibit, block: Sequence[Line]) -> Iterator[Exhibit]:
    """The lines that belong with an exhibit, most telling first: the first few, and all of them."""
    if block:
        yield Exhibit(block[:_HEAD_LINES], anchor.score * Weight.BLOCK, "head", follows=anchor)
        yield Exhibit(block, anchor.score * Weight.BLOCK, "block", follows=anchor, is_block=True)


def surroundings(anchor: Exhibit, sides: Iterable[Sequence[Line]]) -> Iterator[Exhibit]:
    for side in sides:
        for distance, line in enumerate(side):
            score = anchor.score * Weight.NEIGHBOUR * Weight.NEXT_NEIGHBOUR**distance
            yield Exhibit([line], score, "context", follows=anchor)


class Quote(NamedTuple):
    """A line as it is shown."""

    line: Line
    text: str
    repeat_key: str | None = None
    """Set where the line stands for all its repeats."""

    def __str__(self) -> str:
        return f"{clean.one_line(self.line.file.name)}:{self.line.number}: {self.text}"


class Choice(NamedTuple):
    exhibit: Exhibit
    quotes: list[Quote]
    gain: float


class Quoter:
    def __init__(self, width: int, *, about_time: bool = False) -> None:
        self._width, self._about_time = width, about_time

    def text(self, line: Line) -> str:
        # Unless they are asked for, timestamps only crowd out a failure's evidence.
        return clean.one_line(line.raw if self._about_time else clean.unstamped(line.raw))

    def quote(self, line: Line, focus: int | None = None, *, is_main: bool = True) -> Quote:
        text = self.text(line)
        # A caret must stay under what it points at.
        if text.startswith(" " * 8) and not _CODE_FRAME.match(text):
            text = "    " + text.lstrip()
        if focus is not None:
            focus = max(0, focus + len(text) - len(line.text))
        key = clean.repeat_key(line.raw, with_times=self._about_time) if is_main else ""
        width = self._width if is_main else self._width * 2 // 3
        return Quote(line, clean.excerpt(text, width, focus), key if len(key) >= _SUBSTANTIAL else None)


class _Priced(NamedTuple):
    quote: Quote
    chars: int
    words: frozenset[str]


class Ranking:
    def __init__(self, exhibits: Iterable[Exhibit], quoter: Quoter, budget: int) -> None:
        self._quoter, self._budget = quoter, budget
        self._priced = lru_cache(None)(self._price)
        self._taken: set[Line] = set()
        self._keys: set[tuple[object, str]] = set()
        self._words: set[str] = set()
        self._kinds: Counter[object] = Counter()
        self._block_chars = 0
        self._followers: defaultdict[Exhibit | None, list[Exhibit]] = defaultdict(list)
        for exhibit in exhibits:
            self._followers[exhibit.follows].append(exhibit)

    def __iter__(self) -> Iterator[Choice]:
        return self.choices(lambda _: True)

    def choices(self, is_wanted: Callable[[Choice], bool]) -> Iterator[Choice]:
        """Best first. A gain only ever falls, so one that is still the highest when worked out anew is the best."""
        order = itertools.count()
        heap = [(-exhibit.score, next(order), exhibit) for exhibit in self._followers[None]]
        heapq.heapify(heap)
        while heap:
            _, _, exhibit = heapq.heappop(heap)
            choice = self._weigh(exhibit)
            if choice and heap and choice.gain < -heap[0][0]:
                heapq.heappush(heap, (-choice.gain, next(order), exhibit))
                continue
            if choice and is_wanted(choice):
                self._take(choice)
                yield choice
            if exhibit.lines[0] in self._taken:
                for follower in self._followers[exhibit]:
                    heapq.heappush(heap, (-follower.score, next(order), follower))

    def _price(self, line: Line, focus: int | None, is_main: bool) -> _Priced:
        quote = self._quoter.quote(line, focus, is_main=is_main)
        return _Priced(quote, len(str(quote)) + 1, frozenset(_WORD.findall(quote.text)))

    def _weigh(self, exhibit: Exhibit) -> Choice | None:
        priced = [
            self._priced(line, exhibit.focus if line is exhibit.lines[0] else None, exhibit.follows is None)
            for line in exhibit.lines
            if line not in self._taken
        ]
        quotes = [each.quote for each in priced]
        if all((quote.line.file, quote.repeat_key) in self._keys for quote in quotes):
            return None
        chars = sum(each.chars for each in priced)
        if exhibit.is_block and chars > self._budget * Weight.LARGEST_BLOCK:
            return None
        is_cheap = not self._block_chars or self._block_chars + chars < self._budget * Weight.WHOLE_BLOCKS
        if exhibit.is_block and is_cheap:
            return Choice(exhibit, quotes, exhibit.score)
        length = max(1, chars / Weight.FREE_CHARS) ** Weight.LENGTH
        return Choice(exhibit, quotes, exhibit.score * self._freshness(exhibit, priced) / self._crowd(exhibit) / length)

    def _freshness(self, exhibit: Exhibit, priced: list[_Priced]) -> float:
        """From a floor, when all its words have been shown, up to 1."""
        words = frozenset[str]().union(*(each.words for each in priced))
        novelty = len(words - self._words) / len(words) if words else 0
        floor = Weight.STALE_LEAD_UP if exhibit.is_lead_up else Weight.STALE_FAILURE
        return float(floor + (1 - floor) * novelty**Weight.NOVELTY)

    def _crowd(self, exhibit: Exhibit) -> float:
        """1, and more for each like it that has been shown."""
        each = Weight.SAME_ASIDE if exhibit.is_aside else Weight.SAME_SIGN
        of_kind = self._kinds[exhibit.kind] if exhibit.kind else 0
        return 1 + each * of_kind + Weight.SAME_FAMILY * (self._kinds[exhibit.family] if exhibit.family else 0)

    def _take(self, choice: Choice) -> None:
        self._kinds.update([choice.exhibit.kind, choice.exhibit.family])
        if choice.exhibit.is_block:
            self._block_chars += sum(len(str(quote)) + 1 for quote in choice.quotes)
        for quote in choice.quotes:
            self._taken.add(quote.line)
            self._words.update(_WORD.findall(quote.text))
            if quote.repeat_key:
                self._keys.add((quote.line.file, quote.repeat_key))
