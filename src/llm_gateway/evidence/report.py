"""The result's text: evidence copied from the files, and an honest account of what was covered."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..errors import FileRefusedError
from ..sizes import human
from . import clean
from .corpus import Corpus, File
from .finding import Finding
from .selection import Quote, Quoter

# The 10:00:00 of a timestamp is not like a citation.
_LIKE_OUR_OWN = re.compile(r":\d+:(?!\d\d)|^[ \t]*(?:\[Coverage|\[Local model|\(occurs)", re.MULTILINE)


@dataclass(frozen=True)
class Cited:
    path: str
    line: int
    text: str
    count: int = 1
    """How often the line occurs in its file, timestamps aside."""

    def __str__(self) -> str:
        note = f"\n  (occurs {self.count} times)" if self.count > 1 else ""
        return f"{self.path}:{self.line}: {self.text}{note}"


class Citations:
    """Gathers evidence up to a number of characters."""

    def __init__(self, corpus: Corpus, quoter: Quoter, candidates: Iterable[Quote]) -> None:
        self._counts = _count_repeats(corpus, quoter, candidates)
        self._cited: dict[int, Cited] = {}
        self._folded: set[tuple[File, str | None]] = set()
        self.size = 0

    def add(self, quotes: Sequence[Quote], limit: int) -> None:
        """All of them, or none."""
        new = {
            quote.line.position: Cited(
                clean.one_line(quote.line.file.name),
                quote.line.number,
                quote.text,
                self._counts[quote.line.file, quote.repeat_key] or 1,
            )
            for quote in quotes
            if quote.line.position not in self._cited
            # Within a block a repeat stays, or the trace would have a gap.
            and (len(quotes) > 1 or (quote.line.file, quote.repeat_key) not in self._folded)
        }
        size = self.size + sum(len(str(cited)) + 1 for cited in new.values())
        if size <= limit:
            self._cited |= new
            self._folded |= {(quote.line.file, quote.repeat_key) for quote in quotes if quote.repeat_key}
            self.size = size

    def shows(self, quote: Quote) -> bool:
        if cited := self._cited.get(quote.line.position):  # It may be another part of the same long line.
            return quote.text.strip().strip(clean.ELLIPSIS) in cited.text
        return (quote.line.file, quote.repeat_key) in self._folded

    def in_file_order(self) -> list[Cited]:
        return [self._cited[position] for position in sorted(self._cited)]


def whole(corpus: Corpus, limit: int) -> tuple[list[Cited], str] | None:
    """Every line, if that fits: numbered, or else as it is where none of it could pass for a citation."""
    if corpus.size > 4 * limit:
        return None
    cited = [Cited(clean.one_line(file.name), number, clean.one_line(raw)) for file, number, raw in corpus.unbroken()]
    if len(text := "\n".join(map(str, cited))) <= limit:
        return cited, text
    text = "\n".join(each.text for each in cited)
    return (cited, text) if len(corpus.files) == 1 and len(text) <= limit and not _LIKE_OUR_OWN.search(text) else None


def scanned(corpus: Corpus) -> str:
    files = f"{len(corpus.files):,} files" if len(corpus.files) != 1 else "1 file"
    lines = f"{corpus.lines:,} lines" if corpus.lines != 1 else "1 line"
    return f"scanned {files}, {lines}, {human(corpus.size)}"


def skipped(refusals: Sequence[FileRefusedError], room: int) -> str:
    """Every reason with its count, and as many names as there is room for."""
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for refusal in refusals:
        by_reason[refusal.reason].append(clean.excerpt(clean.one_line(refusal.name), 60, None))

    def listing(most: int) -> str:
        def names(all_names: list[str]) -> str:
            more = len(all_names) - most
            return ", ".join(all_names[:most]) + (f" and {more} more" if more > 0 else "") if most else str(more)

        return "".join(f"; skipped {names(each)} ({reason})" for reason, each in by_reason.items())

    return next((text for most in (8, 3, 1, 0) if len(text := listing(most)) <= room), f"; skipped {len(refusals)}")


def _count_repeats(corpus: Corpus, quoter: Quoter, quotes: Iterable[Quote]) -> Counter[tuple[File, str | None]]:
    wanted: defaultdict[File, set[str]] = defaultdict(set)
    for quote in quotes:
        if quote.repeat_key and not corpus.is_fragment(quote.line):  # Equal fragments do not make equal lines.
            wanted[quote.line.file].add(quote.repeat_key)
    counts: Counter[tuple[File, str | None]] = Counter()
    for page in corpus.pages:
        if keys := wanted.get(page.file):
            lines = map(str.strip, quoter.repeat_key(page.text).split("\n"))
            counts.update((page.file, line) for line in filter(keys.__contains__, lines))
    return counts


def ranked(corpus: Corpus, found: Finding, room: int, picks: Sequence[Quote] = ()) -> Citations:
    """What the ranking alone puts into `room` characters. The model's `picks` may be added afterwards."""
    citations = Citations(corpus, found.quoter, [*found.best_first, *picks])
    for choice in found.worthwhile:
        citations.add(choice.quotes, room)
    return citations
