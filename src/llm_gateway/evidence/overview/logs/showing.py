"""A log's outline: its span of time, then its errors, its warnings and the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from ....sizes import counted
from ... import clean
from ...clean import shortened
from ..outline import Item, Outline, as_value
from ..subject import Subject
from ..values import times
from . import words
from .mining import LinePattern, Miner
from .outcomes import Severity


class _Section(NamedTuple):
    heading: str
    noun: str
    first: float
    step: float
    """The rank of its first pattern, and how much later each further one comes."""


_SECTIONS = {
    Severity.ERROR: _Section("Errors", "error pattern", 0, 0.2),
    Severity.WARNING: _Section("Warnings", "warning pattern", 0.5, 0.7),
    Severity.OTHER: _Section("Other lines", "other pattern", 0.5, 1),
}
_RARE_LAG = 2  # Each list is filled from both ends: this many common patterns for each rare one.
_FROM_EACH_END = 400
_LISTED_VALUES = 6
_EXAMPLE = 36
_ADDRESSES = 5
_STAMP_REACH = 400


def outline(subject: Subject) -> Outline:
    miner = Miner()
    stamps: list[tuple[int, str]] = []
    for first, text in subject.blocks():
        miner.add(first, text)
        lines = list(enumerate(text.split("\n"), first))
        if last := _stamp(reversed(lines)):
            stamps = [stamps[0] if stamps else _stamp(lines) or last, last]
    patterns = miner.patterns()
    summary = f"log, {counted(subject.file.lines, 'line')}"
    found = Outline(summary + (f" ({miner.frames:,} of stack frames)" if miner.frames else ""))
    if stamps:
        span = " to ".join(f"{_readable(stamp)} (line {number})" for number, stamp in dict(stamps).items())
        found.items.append(Item(f"Time: {span}", -1))
    if miner.addresses.counts:
        found.items.append(Item(f"Error lines by IP address: {miner.addresses.listing(_ADDRESSES)}", 0.1))
    for severity, section in _SECTIONS.items():
        own = [pattern for pattern in patterns if pattern.verdict.severity is severity]
        forgotten = miner.forgotten[severity]
        total = counted(sum(pattern.count for pattern in own) + forgotten, "line")
        variety = "too varied to keep every pattern" if forgotten else counted(len(own), "pattern")
        found.items += _items(own, section, f"{section.heading}: {total}, {variety}")
        found.totals += Counter({section.noun: len(own), "ungrouped line": forgotten})
    return found


def _stamp(lines: Iterable[tuple[int, str]]) -> tuple[int, str] | None:
    return next(((number, stamp) for number, line in lines if (stamp := clean.first_stamp(line[:_STAMP_REACH]))), None)


def _readable(stamp: str) -> str:
    return f"{datetime.fromtimestamp(int(stamp[:10]), UTC):%Y-%m-%d %H:%M:%S} UTC" if stamp[:10].isdigit() else stamp


def _items(patterns: list[LinePattern], section: _Section, group: str) -> Iterator[Item]:
    for index, pattern in enumerate(patterns):
        from_end = len(patterns) - 1 - index
        if min(index, from_end) >= _FROM_EACH_END:
            continue
        rank = section.first + section.step * min(index, _RARE_LAG * (from_end + 1))
        message, listings = _described(pattern)
        head = Item(
            f"{times(pattern.count, pattern.is_exact)} line {pattern.line}: {message}", rank, section.noun, group
        )
        yield head
        for order, listing in enumerate(listings):
            yield Item(listing, 3 * rank + 0.3 + 0.1 * order, "value list", group, head)


def _described(pattern: LinePattern) -> tuple[str, list[str]]:
    """The message with a mark for each part that varies, and the values of those that are worth listing."""
    pattern.settle()
    marks: dict[int, str] = {}
    listings: dict[str, int] = {}
    for position, column in sorted(pattern.columns.items()):
        if column.only() is not None:
            continue
        span = column.span()
        if span and not column.has_favourite():
            marks[position] = f"<{span}>"
        elif column.is_all_different() or len(listings) >= _LISTED_VALUES:
            marks[position] = f"<e.g. {shortened(next(iter(column.counts)), _EXAMPLE)}>"
        else:
            listing = column.listing(show=_as_value, is_partial=not pattern.is_exact)
            marks[position] = f"<{listings.setdefault(listing, len(listings) + 1)}>"
    return words.filled(pattern.message, marks), [f"<{number}> {listing}" for listing, number in listings.items()]


def _as_value(word: str) -> str:
    return as_value(words.undisguised(word))
