"""What a new version of a part has to keep of the old one. Pure."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .prompts import is_echoed

_TARGET = re.compile(r"(?<=\]\()(?:[^()\s]|\([^()\s]*\))+|https?://[^\s<>()\]\"'`]*[^\s<>()\]\"'`.,;:!?*]")
_TABLE_ROW = re.compile(r"(?m)^[ \t]*\|.*")
_HEADING = re.compile(r"(?m)^#{1,6}(?= )")
_FENCE = re.compile(r"(?m)^[ \t]*(?:```|~~~)")
_DIGITS = re.compile(r"\d+")
_SHORTEST = 1 / 2  # Of its source, in bytes. A text that is shorter is no correction or translation, but a summary.
_LEAST_BYTES = 200  # In less, length says nothing.

_STRUCTURES: dict[str, Callable[[str], Sequence[object]]] = {
    "a link": _TARGET.findall,
    "a table's row or column": lambda text: [len(re.findall(r"(?<!\\)\|", row)) for row in _TABLE_ROW.findall(text)],
    "a heading": _HEADING.findall,
}


@dataclass(frozen=True)
class Pattern:
    """What the model does to most parts, which is taken for what the instruction asks."""

    growth: float
    kept: frozenset[str]
    """The structures that it has kept in some part. So it was not told to remove or convert them."""

    @classmethod
    def of(cls, versions: Sequence[tuple[str, str]]) -> "Pattern":
        growth = statistics.median([_size(new) / _size(old) for old, new in versions] or [1])
        kept = {
            name
            for old, new in versions
            for name, find in _STRUCTURES.items()
            if find(old) and not _lost(find, old, new)
        }
        return cls(growth, frozenset(kept))

    @property
    def is_summary(self) -> bool:
        return self.growth < _SHORTEST

    def lost(self, old: str, new: str) -> list[str]:
        return [] if self.is_summary else [name for name, find in _STRUCTURES.items() if _lost(find, old, new)]

    def damages(self, old: str, new: str) -> bool:
        """A fence that is left open would turn all the code after it into text, and the text into code."""
        opens_a_fence = (len(_FENCE.findall(new)) - len(_FENCE.findall(old))) % 2 == 1
        return old != new and (opens_a_fence or is_echoed(new, old) or not self.kept.isdisjoint(self.lost(old, new)))

    def is_odd_length(self, old: str, new: str) -> bool:
        is_telling = old != new and not self.is_summary and max(_size(old), _size(new)) >= _LEAST_BYTES
        return is_telling and not self.growth * 0.6 <= _size(new) / _size(old) <= self.growth * 2

    def loses_numbers(self, old: str, new: str) -> bool:
        """Separators and the order of a date's parts vary by language, so only runs of digits are compared."""
        joined = "".join(_DIGITS.findall(new))
        return not self.is_summary and any(digits.lstrip("0") not in joined for digits in _DIGITS.findall(old))


def with_links_mended(old: str, new: str) -> str:
    """A model translates or "corrects" addresses too. Where as many are new as are gone, each gets its old one back."""
    before, after = _TARGET.findall(old), _TARGET.findall(new)
    gone = [target for target in before if target not in after]
    if not gone or len(gone) != sum(target not in before for target in after):
        return new
    mended = iter(gone)
    return _TARGET.sub(lambda found: found[0] if found[0] in before else next(mended), new)


def _lost(find: Callable[[str], Sequence[object]], old: str, new: str) -> bool:
    return bool(Counter(find(old)) - Counter(find(new)))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
