"""Counts values in bounded memory, and knows which counts are still exact."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from .outline import as_value

MOST_HELD = 600_000
"""Distinct values in all the counts of one file, at about 150 bytes each."""

_LISTED, _LISTED_WHOLE = 3, 8
_FEW, _RARE = 40, 50
_TIMES_THE_MEAN, _BEYOND_CHANCE = 3, 5  # A favourite has over this many times the mean count, and this many more.
_NUMBER = re.compile(r"(-?\d{1,20}(?:\.\d+)?)([mnµu]?s|[kKMG]i?B|%)?")


class ValueCounts:
    __slots__ = "_exact", "counts"

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.counts = Counter(values)
        self._exact: set[str] | None = None  # None while nothing has been forgotten.

    def absorb(self, other: "ValueCounts") -> None:
        self.counts.update(other.counts)
        if other._exact is not None:
            self._exact = other._exact if self._exact is None else self._exact & other._exact

    def forget(self, kept: int) -> None:
        """All but the commonest. One that comes again afterwards has lost a part of its count."""
        if len(self.counts) > kept:
            self.counts = Counter(dict(self.counts.most_common(kept)))
            self._exact = set(self.counts) if self._exact is None else self._exact & self.counts.keys()

    def only(self) -> str | None:
        return next(iter(self.counts)) if len(self.counts) == 1 and self._exact is None else None

    def span(self) -> str | None:
        """From the least to the greatest, if there are many and all are numbers of one unit."""
        if self._exact is not None or len(self.counts) <= _LISTED_WHOLE:
            return None
        sizes, units = {}, set()
        for value in self.counts:
            if not (found := _NUMBER.fullmatch(value)):
                return None
            sizes[float(found[1])] = value
            units.add(found[2])
        return f"{sizes[min(sizes)]} to {sizes[max(sizes)]}" if len(units) == 1 else None

    def has_favourite(self) -> bool:
        """Some value is far commoner than the rest, as no port or process id is."""
        return max(self.counts.values()) > _BEYOND_CHANCE + _TIMES_THE_MEAN * self.counts.total() / len(self.counts)

    def is_all_different(self) -> bool:
        return len(self.counts) > _LISTED_WHOLE and max(self.counts.values()) == 1

    def listing(self, most: int = _LISTED, show: Callable[[str], str] = as_value, *, is_partial: bool = False) -> str:
        """`is_partial` says that values were missed before they came here."""
        listed = self.counts.most_common(_LISTED_WHOLE if len(self.counts) <= _LISTED_WHOLE else most)
        if len(listed) < len(self.counts) <= _FEW:  # Among a few kinds, one that is far rarer may be the news.
            rare = [pair for pair in self.counts.most_common()[len(listed) :] if pair[1] * _RARE <= listed[0][1]]
            listed += rare[-_LISTED:]
        parts = [
            f"{show(value)} {times(count, not is_partial and (self._exact is None or value in self._exact))}"
            for value, count in listed
        ]
        others = len(self.counts) - len(listed)
        if self._exact is not None:
            parts.append("and many more")
        elif others:
            parts.append(f"and {others:,} more")
        return ", ".join(parts)


def times(count: int, is_exact: bool) -> str:
    return f"{'' if is_exact else '≥'}{count:,}×"


def bound(all_counts: Collection[ValueCounts]) -> None:
    """The largest give way, so that a column of ids costs a column of addresses nothing."""
    held = sum(len(each.counts) for each in all_counts)
    if held <= MOST_HELD:
        return
    kept = max(1, min(1000, MOST_HELD // (2 * len(all_counts))))
    for each in sorted(all_counts, key=lambda each: -len(each.counts)):
        if held <= MOST_HELD // 2:
            return
        held -= len(each.counts) - kept
        each.forget(kept)
