"""Gathers a log's lines into patterns, in one pass and in bounded memory.

The method is AEL (Jiang and others, 2008): words that look like values are set aside, equal lines are gathered, and
patterns that differ in one word are reconciled once that word has shown enough variety. Drain merges two lines as
soon as they are alike, and so takes "backup finished" and "backup stalled" for one message.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from .. import values
from ..values import ValueCounts
from . import outcomes, words
from .outcomes import Judge, Severity, Verdict

MOST_PATTERNS = 20_000

_VARIETY = 5  # Different words in one place. Fewer are more likely to be different messages.
_MOST_FORMS = 12  # Of reconciled patterns of one length, which each new line is tried against.
_BATCH_CHARS = 4_000_000
_MOST_ROUTE_CHARS = 30_000_000
_CHARS_FOR_A_ROUTE = 400  # What remembering a shape of line costs, besides its text.
_MOST_PATTERN_WORDS = 400_000
_ADDRESS = re.compile(r"(?:\d{1,3}\.){3}\d{1,3}|(?=.*::|(?:.*:){7})[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?<!:)")

Words = tuple[str, ...]
Template = tuple[str | None, ...]
Key = tuple[Verdict, Template]


@dataclass(eq=False, slots=True)
class LinePattern:
    verdict: Verdict
    template: Template
    line: int
    message: str
    """That of its first line."""
    is_exact: bool
    loosened: int = 0
    """How many plain words have turned out to vary."""
    settled: int = 0
    rows: list[Words] = field(default_factory=list)
    """The words of the lines that are not yet in `columns`. Counting many at once is quicker."""
    columns: dict[int, ValueCounts] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return self.settled + len(self.rows)

    def settle(self) -> None:
        for position, column in enumerate(zip(*self.rows, strict=True)):
            if self.template[position] is None:
                if position not in self.columns:
                    self.columns[position] = ValueCounts()
                self.columns[position].counts.update(column)
        self.settled += len(self.rows)
        self.rows.clear()

    def loosen(self, position: int) -> None:
        if (word := self.template[position]) is not None:
            if self.settled:
                self.columns[position] = ValueCounts()
                self.columns[position].counts[word] = self.settled
            self.template = _without(self.template, position)

    def absorb(self, other: "LinePattern") -> None:
        self.line, self.message = min((self.line, self.message), (other.line, other.message))
        self.settled += other.settled
        self.rows += other.rows
        for position, column in other.columns.items():
            self.columns.setdefault(position, ValueCounts()).absorb(column)


class Miner:
    def __init__(self) -> None:
        self.frames = 0
        self.forgotten: Counter[Severity] = Counter()
        """Lines whose patterns were dropped for room."""
        self.addresses = ValueCounts()
        """The error lines that each IP address is in."""
        self._patterns: dict[Key, LinePattern] = {}
        self._forms: defaultdict[int, list[tuple[bool, ...]]] = defaultdict(list)
        self._routes: dict[str, tuple[Judge, dict[tuple[str, ...], LinePattern]]] = {}
        self._judges: dict[str, Judge] = {}
        self._batch_chars = self._route_chars = self._pattern_words = self._overflows = 0

    def add(self, first: int, text: str) -> None:
        text, frames = words.messages(text)
        self.frames += frames
        spaced = words.spaced(text)
        lines = zip(text.split("\n"), spaced.split("\n"), words.numberless(spaced).split("\n"), strict=True)
        failing: list[Words] = []
        for number, (message, line, shape) in enumerate(lines, first):
            if not (row := tuple(line.split(None, words.MOST_WORDS))):
                continue
            if not (route := self._routes.get(shape)):
                route = self._routes[shape] = self._judge(row, shape), {}
                self._route_chars += 2 * len(shape) + _CHARS_FOR_A_ROUTE
            judge, known = route
            numbers = judge.deciders.read(row) if judge.deciders else ()
            if not (pattern := known.get(numbers)):
                pattern = known[numbers] = self._pattern(number, message, row, judge.verdict(message, row, numbers))
            pattern.rows.append(row)
            if pattern.verdict.severity is Severity.ERROR:
                failing.append(row)
        self._count_addresses(failing)
        self._batch_chars += len(text)
        self._keep_bounds()

    def patterns(self) -> list[LinePattern]:
        """The commonest first."""
        self._reconcile()
        return sorted(self._patterns.values(), key=lambda pattern: (-pattern.count, pattern.line))

    def _judge(self, row: Words, shape: str) -> Judge:
        numberless = shape.split(None, words.MOST_WORDS)
        if (gist := outcomes.gist(numberless)) not in self._judges:
            self._judges[gist] = Judge(row, numberless)
        return self._judges[gist]

    def _pattern(self, number: int, message: str, row: Words, verdict: Verdict) -> LinePattern:
        template = words.fixed(row)
        if known := self._patterns.get((verdict, template)):
            return known
        for form in self._forms[len(template)]:
            looser = tuple([word if is_fixed else None for word, is_fixed in zip(template, form, strict=True)])
            if (known := self._patterns.get((verdict, looser))) and known.loosened:
                return known
        new = LinePattern(verdict, template, number, message, not self.forgotten[verdict.severity])
        self._patterns[verdict, template] = new
        self._pattern_words += len(template)
        return new

    def _count_addresses(self, rows: list[Words]) -> None:
        distinct = {word for word in set(chain.from_iterable(rows)) if "." in word or ":" in word}
        if found := {word: bare for word in distinct if _ADDRESS.fullmatch(bare := word.strip("/."))}:
            for row in rows:
                self.addresses.counts.update({found[word] for word in found.keys() & row})

    def _keep_bounds(self) -> None:
        if self._route_chars > _MOST_ROUTE_CHARS:
            self._forget_routes()
        if len(self._patterns) > MOST_PATTERNS or self._pattern_words > _MOST_PATTERN_WORDS:
            self._overflows += 1
            if self._overflows.bit_count() == 1:  # Ever more rarely, since it is slow and has not helped.
                self._reconcile()
            self._forget_patterns()
        if self._batch_chars > _BATCH_CHARS:
            self._batch_chars = 0
            for pattern in self._patterns.values():
                if len(pattern.rows) > 2:  # Fewer take less memory as they are.
                    pattern.settle()
            values.bound([self.addresses, *(each for p in self._patterns.values() for each in p.columns.values())])

    def _forget_routes(self) -> None:
        self._routes, self._judges, self._route_chars = {}, {}, 0

    def _forget_patterns(self) -> None:
        """Keeps the commonest and the gravest, so that no amount of noise drives out an error."""
        patterns = list(self._patterns.values())
        commonest = sorted(patterns, key=lambda pattern: -pattern.count)
        gravest = sorted(commonest, key=lambda pattern: pattern.verdict.severity)
        kept: set[LinePattern] = set()
        self._pattern_words = 0
        for pattern in chain.from_iterable(zip(gravest, commonest, strict=True)):
            if len(kept) >= MOST_PATTERNS // 2 or self._pattern_words > _MOST_PATTERN_WORDS // 2:
                break
            self._pattern_words += len(pattern.template) * (pattern not in kept)
            kept.add(pattern)
        for pattern in patterns:
            if pattern not in kept:
                self.forgotten[pattern.verdict.severity] += pattern.count
                del self._patterns[pattern.verdict, pattern.template]
        self._forget_routes()

    def _reconcile(self) -> None:
        bins: defaultdict[tuple[Verdict, int], list[LinePattern]] = defaultdict(list)
        for pattern in self._patterns.values():
            bins[pattern.verdict, len(pattern.template)].append(pattern)
        self._patterns = {}
        for (_, length), members in bins.items():
            patterns, loners = _parted(members)
            before = 0
            while len(patterns) not in (before, 1):
                before = len(patterns)
                # From the end, where the values usually are.
                for position in reversed(range(length)):
                    patterns = list(self._merged(patterns, position))
            self._patterns.update({(pattern.verdict, pattern.template): pattern for pattern in patterns + loners})
        self._forms.clear()
        for pattern in sorted((each for each in self._patterns.values() if each.loosened), key=lambda p: -p.count):
            form, forms = tuple(word is not None for word in pattern.template), self._forms[len(pattern.template)]
            if form not in forms and len(forms) < _MOST_FORMS:
                forms.append(form)
        self._forget_routes()

    def _merged(self, patterns: list[LinePattern], position: int) -> Iterable[LinePattern]:
        alike: defaultdict[Template, list[LinePattern]] = defaultdict(list)
        for pattern in patterns:
            alike[_without(pattern.template, position)].append(pattern)
        for template, members in alike.items():
            if len(members) == 1 or not _is_one_message(template, position, members):
                yield from members
                continue
            for member in members:
                member.loosen(position)
            merged, *others = sorted(members, key=lambda member: -member.count)
            for other in others:
                merged.absorb(other)
            merged.loosened = max(member.loosened for member in members) + 1
            merged.is_exact = not self.forgotten[merged.verdict.severity]
            yield merged


def _parted(patterns: list[LinePattern]) -> tuple[list[LinePattern], list[LinePattern]]:
    """Those that may merge, and those that cannot because two of their words are in no other."""
    counts = Counter(chain.from_iterable(pattern.template for pattern in patterns))
    unique = {word for word, count in counts.items() if count == 1 and word is not None}
    parts: tuple[list[LinePattern], list[LinePattern]] = [], []
    for pattern in patterns:
        parts[len(unique.intersection(pattern.template)) > 1].append(pattern)
    return parts


def _without(template: Template, position: int) -> Template:
    return (*template[:position], None, *template[position + 1 :])


def _is_one_message(template: Template, position: int, members: list[LinePattern]) -> bool:
    """The word varies enough, and what stays fixed still outweighs what does not."""
    is_varied = len(members) >= _VARIETY or any(member.template[position] is None for member in members)
    return is_varied and len(template) - template.count(None) > max(member.loosened for member in members)
