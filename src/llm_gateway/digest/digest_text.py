"""The text of a digest: numbered lines in the order of the output, and notes in square brackets."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..evidence.corpus import Line
from ..evidence.selection import Quote

_CLOSING_CHARS = 70


class DigestText:
    """Takes lines for as long as they fit."""

    def __init__(self, max_chars: int) -> None:
        self._quotes: dict[int, Quote] = {}
        self._notes: dict[int, str] = {}
        self._limit: float = max_chars - _CLOSING_CHARS
        self.chars = 0

    @property
    def room(self) -> int:
        return int(self._limit) - self.chars

    @property
    def shown(self) -> int:
        return len({line.number for line in self.lines})

    @property
    def lines(self) -> set[Line]:
        return {quote.line for quote in self._quotes.values()}

    @contextmanager
    def up_to(self, chars: float) -> Iterator[None]:
        """Meanwhile it grows to no more than that."""
        limit, self._limit = self._limit, min(self._limit, chars)
        yield
        self._limit = limit

    def add(self, quotes: Iterable[Quote], note: str = "", above: int = 0) -> bool:
        """All of them, or none. The note stands above the line at that position, in place of any that it had."""
        new = {quote.line.position: quote for quote in quotes if quote.line.position not in self._quotes}
        chars = sum(len(_numbered(quote)) + 1 for quote in new.values())
        if note:
            chars += len(note) - len(self._notes[above]) if above in self._notes else len(note) + 1
        if chars > max(0, self.room):
            return False
        self.chars += chars
        self._quotes |= new
        self._notes |= {above: note} if note else {}
        return True

    def widen(self, quotes: Sequence[Quote]) -> None:
        """Puts them in place of any shorter forms of their lines, if all fit."""
        old = [self._quotes[quote.line.position] for quote in quotes if quote.line.position in self._quotes]
        chars = sum(len(_numbered(quote)) + 1 for quote in quotes) - sum(len(_numbered(quote)) + 1 for quote in old)
        if chars <= self.room:
            self.chars += chars
            self._quotes |= {quote.line.position: quote for quote in quotes}

    def written(self, closing: str) -> str:
        lines = []
        for position, quote in sorted(self._quotes.items()):
            lines += [self._notes.get(position, ""), _numbered(quote)]
        return "\n".join(filter(None, [*lines, closing]))


def _numbered(quote: Quote) -> str:
    return f"{quote.line.number}: {quote.text}"
