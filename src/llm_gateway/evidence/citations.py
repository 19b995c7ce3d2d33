"""Evidence as it is shown: copied from the files, with each line's number, within a number of characters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from . import clean
from .clean import ELLIPSIS
from .corpus import Corpus, File

_TITLE_WIDTH = 100


class Span(NamedTuple):
    """A line, or a part of a long one."""

    file: File
    number: int
    at: int
    """Orders the parts of a line. One that starts where another ends goes on from it."""
    text: str
    is_cut_before: bool = False
    is_cut_after: bool = False
    title: tuple[str, ...] = ()
    focus: int = 0
    """Where in its text the match is."""
    is_lead: bool = True
    """The line matters by itself, and not just as part of a passage."""
    repeat_key: str | None = None
    """Set where the line stands for all its repeats."""

    def narrowed(self, width: int) -> "Span":
        return self._replace(text=clean.excerpt(self.text, width, self.focus))

    def holds(self, other: "Span") -> bool:
        return other.text.strip().strip(ELLIPSIS) in self.text


Excerpt = Sequence[Span]
"""Lines of one file that are shown together, or not at all."""


@dataclass(frozen=True)
class Cited:
    path: str
    line: int
    text: str
    count: int = 1
    """How often the line occurs in its file, timestamps aside."""
    within: str | None = None
    """What encloses it: a page or a cell, then headings, a class and a function, or the like."""


class Citations:
    def __init__(self, repeats: Counter[tuple[str, str]] | None = None) -> None:
        self._repeats = repeats or Counter()
        self._spans: dict[str, dict[int, list[Span]]] = {}
        self._sizes: dict[str, int] = {}
        self._folded: set[tuple[str, str | None]] = set()
        self.size = 0

    def add(self, excerpt: Excerpt, limit: int) -> bool:
        """False if the whole would be over `limit` characters with it."""
        # Within a block a repeat stays, or the trace would have a gap.
        if not excerpt or (len(excerpt) == 1 and self.shows(excerpt[0])):
            return True
        name = excerpt[0].file.name
        lines = dict(self._spans.get(name, {}))
        for span in excerpt:
            parts = lines.get(span.number, [])
            if not any(part.holds(span) for part in parts):
                held = [part for part in parts if span.holds(part)]
                span = span._replace(is_lead=span.is_lead or any(part.is_lead for part in held))
                lines[span.number] = sorted([*(p for p in parts if p not in held), span], key=lambda part: part.at)
            elif span.is_lead:
                lines[span.number] = [part._replace(is_lead=True) for part in parts]
        size = sum(len(text) + 1 for _, text in self._written(lines))
        if (total := self.size - self._sizes.get(name, 0) + size) > limit:
            return False
        self._spans[name], self._sizes[name], self.size = lines, size, total
        self._folded |= {(name, span.repeat_key) for span in excerpt if span.repeat_key}
        return True

    def shows(self, span: Span) -> bool:
        parts = self._spans.get(span.file.name, {}).get(span.number, ())
        return any(part.holds(span) for part in parts) or (span.file.name, span.repeat_key) in self._folded

    def covers(self, span: Span) -> bool:
        """A whole line counts even if it is shown shortened. A part of one, such as a record, must itself be there."""
        is_whole = not (span.is_cut_before or span.is_cut_after)
        return (is_whole and span.number in self._spans.get(span.file.name, ())) or self.shows(span)

    @property
    def evidence(self) -> list[Cited]:
        """The best file first, and each in the order of its lines."""
        return [cited for lines in self._spans.values() for cited, _ in self._written(lines)]

    @property
    def text(self) -> str:
        return "\n".join(text for lines in self._spans.values() for _, text in self._written(lines))

    def _written(self, lines: dict[int, list[Span]]) -> Iterator[tuple[Cited, str]]:
        last: Cited | None = None
        for span in (span for number in sorted(lines) for span in _joined(lines[number])):
            text = ELLIPSIS * span.is_cut_before + clean.one_line(span.text) + ELLIPSIS * span.is_cut_after
            count = self._repeats[span.file.name, span.repeat_key or ""] or 1
            path = last.path if last else clean.one_line(span.file.name)
            cited = Cited(path, span.number, text, count, _within(span))
            is_elsewhere = not last or cited.within != last.within
            # A definition or a heading names itself.
            note = f"[in {cited.within}]\n" if is_elsewhere and cited.within and cited.within not in text else ""
            is_cited_in_full = span.is_lead or is_elsewhere or len(path) <= len(ELLIPSIS)
            place = f"{path}:{span.number}:" if is_cited_in_full else f"{ELLIPSIS}:{span.number}-"
            yield cited, f"{note}{place} {text}" + (f"\n  (occurs {count} times)" if count > 1 else "")
            last = cited


def count_repeats(corpus: Corpus, spans: Iterable[Span], *, with_times: bool) -> Counter[tuple[str, str]]:
    """By file name and repeat key."""
    wanted: defaultdict[str, set[str]] = defaultdict(set)
    for span in spans:
        if span.repeat_key:
            wanted[span.file.name].add(span.repeat_key)
    counts: Counter[tuple[str, str]] = Counter()
    for page in corpus.pages:
        if keys := wanted.get(page.file.name):
            lines = map(str.strip, (page.text if with_times else clean.timeless(page.text)).split("\n"))
            counts.update((page.file.name, line) for line in filter(keys.__contains__, lines))
    return counts


def _joined(parts: list[Span]) -> list[Span]:
    joined = parts[:1]
    for part in parts[1:]:
        if (last := joined[-1]).is_cut_after and last.at + len(last.text) == part.at and last.title == part.title:
            joined[-1] = last._replace(text=last.text + part.text, is_cut_after=part.is_cut_after)
        else:
            joined.append(part)
    return joined


def _within(span: Span) -> str | None:
    place = span.file.place_of(span.number)
    labels = dict.fromkeys([*([place] if place else []), *span.title[-2:]])
    return " > ".join(clean.shortened(label, _TITLE_WIDTH) for label in labels) or None
