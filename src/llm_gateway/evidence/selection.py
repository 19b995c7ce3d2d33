"""Orders passages by what each adds to the ones before it, for its length."""

import heapq
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from . import clean
from .corpus import Line
from .intent import Intent
from .passages import Passage

_WORD = re.compile(r"[^\W\d_]{2,}")
_SUBSTANTIAL = 12
_FAMILY_DECAY = 0.12
_ASIDE_DECAY = 0.25


@dataclass(frozen=True)
class Quote:
    """A line as it is shown."""

    line: Line
    text: str
    repeat_key: str | None = None
    """Set where the line stands for all its repeats."""

    def __str__(self) -> str:
        return f"{clean.one_line(self.line.file.name)}:{self.line.number}: {self.text}"


@dataclass(frozen=True)
class Choice:
    quotes: list[Quote]
    gain: float


class Quoter:
    def __init__(self, intent: Intent, width: int) -> None:
        self._intent = intent
        self._width = width

    def text(self, line: Line) -> str:
        return clean.one_line(line.raw if self._intent.keeps_timestamps else clean.unstamped(line.raw))

    def quote(self, line: Line, focus: int | None = None, *, is_main: bool = True) -> Quote:
        text = self.text(line)
        if self._intent.about_failure and text.startswith(" " * 8):
            text = "    " + text.lstrip()
        if focus is not None:
            focus = max(0, focus + len(text) - len(line.text))
        key = self.repeat_key(line.raw).strip() if is_main else ""
        width = self._width if is_main else self._width * 2 // 3
        return Quote(line, clean.excerpt(text, width, focus), key if len(key) >= _SUBSTANTIAL else None)

    def repeat_key(self, text: str) -> str:
        """Takes one line or many."""
        return text if self._intent.about_time else clean.timeless(text)


class Ranking:
    def __init__(self, passages: Iterable[Passage], quoter: Quoter, intent: Intent, budget: int) -> None:
        self._quoter, self._budget = quoter, budget
        # Many failures differ only in a number. Many answers to another question do too, and each may be wanted.
        self._floor, self._decay = (0.2, 0.05) if intent.about_failure else (0.5, 0.04)
        self._taken: set[Line] = set()
        self._keys: set[tuple[object, str]] = set()
        self._words: set[str] = set()
        self._kinds: Counter[object] = Counter()
        self._block_chars = 0
        self._followers: defaultdict[Passage | None, list[Passage]] = defaultdict(list)
        for passage in passages:
            self._followers[passage.follows].append(passage)

    def __iter__(self) -> Iterator[Choice]:
        """Best first. A gain only ever falls, so one that is still the highest when worked out anew is the best."""
        order = itertools.count()
        heap = [(-2 * passage.score, next(order), passage) for passage in self._followers[None]]
        heapq.heapify(heap)
        while heap:
            _, _, passage = heapq.heappop(heap)
            choice = self._weigh(passage)
            if choice and heap and choice.gain < -heap[0][0]:
                heapq.heappush(heap, (-choice.gain, next(order), passage))
                continue
            if choice:
                self._take(passage, choice)
                yield choice
            if passage.lines[0] in self._taken:
                for follower in self._followers[passage]:
                    heapq.heappush(heap, (-2 * follower.score, next(order), follower))

    def _weigh(self, passage: Passage) -> Choice | None:
        is_main = passage.follows is None
        lines = [line for line in passage.lines if line not in self._taken]
        quotes = [self._quoter.quote(line, passage.focus, is_main=is_main) for line in lines]
        if not quotes or (quotes[0].line.file, quotes[0].repeat_key) in self._keys:
            return None
        cost = sum(len(str(quote)) + 1 for quote in quotes)
        if passage.is_block and cost > self._budget * 0.6:
            return None
        # The best trace is shown whole, whatever it costs, and so are the next while they are cheap.
        if passage.is_block and (not self._block_chars or self._block_chars + cost < self._budget * 0.4):
            return Choice(quotes, passage.score)
        words = {word for quote in quotes for word in _WORD.findall(quote.text)}
        novelty = len(words - self._words) / len(words) if words else 0
        floor = 0.6 if passage.is_lead_up else self._floor
        fresh = floor + (1 - floor) * novelty**0.5
        decay = _ASIDE_DECAY if passage.is_aside else self._decay
        crowding = 1 + decay * (self._kinds[passage.kind] if passage.kind else 0)
        crowding += _FAMILY_DECAY * (self._kinds[passage.family] if passage.family else 0)
        return Choice(quotes, passage.score * fresh / crowding / max(1, cost / 100) ** 0.25)

    def _take(self, passage: Passage, choice: Choice) -> None:
        self._kinds.update([passage.kind, passage.family])
        if passage.is_block:
            self._block_chars += sum(len(str(quote)) + 1 for quote in choice.quotes)
        for quote in choice.quotes:
            self._taken.add(quote.line)
            self._words.update(_WORD.findall(quote.text))
            if quote.repeat_key:
                self._keys.add((quote.line.file, quote.repeat_key))
