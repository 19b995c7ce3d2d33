"""What a new version of a part has to keep of the old one. Pure."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..documents.passages import Kind, extension_of, kind_of
from . import translation
from .commission import Commission
from .parts import Part
from .prompts import is_echoed

# Scripts without spaces put the next word right after an address.
_IN_URL = r"[^\s<>()\]\"'`|\u0e00-\U0010ffff]"
_URL = rf"https?://{_IN_URL}*{_IN_URL}(?<![.,;:!?*])"
_MARKED_UP = (
    r"(?<=\]\()(?:[^()\s]|\([^()\s]*\))+"  # [text](address)
    r"|(?<=\]\[)[^\[\]\n]+(?=\])"  # [text][label]
    r"|(?<=\[)\^[^\[\]\s]+(?=\])"  # [^footnote]
    r"|(?i:(?<=href=\")|(?<=src=\"))[^\"\s]+"
)
_IN_CODE, _IN_DOCUMENT = re.compile(_URL), re.compile(f"{_MARKED_UP}|{_URL}")
_NAMED_ADDRESS = re.compile(r"(?<![\w-])[\w-]*[./][\w./-]*\w\w|\bhttps?\b(?!://\w)")
_RESHAPING = re.compile(r"(?i)\b(?:remov|delet|drop|strip|conver|turn|replac|without|plain|reformat|restruct|merg)")
_BAR = re.compile(r"(?<!\\)\|")
_TABLE_RULE = re.compile(r"(?m)^(?=.*\|)(?=.*-)[-:| \t\r>]+$")
_HEADING = re.compile(r"(?m)^#{1,6}(?= )")
_BLOCK = re.compile(r"(?m)\n\s*\n(?![ \t]*(?:[-*+]|\d+\.) )|^[ \t]*(?:[-*+]|\d+\.) ")
_FENCE = re.compile(r"(?m)^[ \t]*(?:```|~~~)")
_DIGITS = re.compile(r"\d+")
_SHORTEST = 1 / 2  # Of its source. A text that is shorter is no correction or translation, but a summary.
_LEAST_BYTES = 200  # In less, length says nothing.
_LEAST_HABIT = 3  # A loss in fewer parts than this may be chance.

_Finder = Callable[[str], Sequence[object]]


@dataclass(frozen=True)
class Aim:
    """What the call itself says of the changes that are wanted."""

    instruction: str = ""
    is_code: bool = False
    """There `a[i](x)` is no link, and `# a` no heading."""
    is_conversion: bool = False

    @classmethod
    def of(cls, commission: Commission, files: Sequence[Part]) -> "Aim":
        name = commission.output_path
        is_conversion = any(extension_of(file.name) not in ("", extension_of(name)) for file in files)
        return cls(commission.instruction, kind_of(name, "") in (Kind.CODE, Kind.JSON), is_conversion)

    @property
    def is_reshaping(self) -> bool:
        return self.is_conversion or bool(_RESHAPING.search(self.instruction))

    @property
    def structures(self) -> dict[str, _Finder]:
        layout: dict[str, _Finder] = {"a table's row or column": _table_rows, "a heading": _HEADING.findall}
        return {"a link": lambda text: [found[0] for found in self._links(text)], **({} if self.is_code else layout)}

    def is_untranslated(self, old: str, new: str) -> bool:
        return not self.is_code and translation.is_undone(self.instruction, old, new)

    def with_links_mended(self, old: str, new: str) -> str:
        """A model translates or "corrects" addresses too. Where as many are new as are gone, each is put back."""
        before, after = [found[0] for found in self._links(old)], self._links(new)
        there = {found[0] for found in after}
        gone = [target for target in before if target not in there]
        changed = [found for found in after if found[0] not in before]
        if len(gone) == len(changed):
            for target, found in zip(reversed(gone), reversed(changed), strict=True):
                new = new[: found.start()] + target + new[found.end() :]
        return new

    def _links(self, text: str) -> list[re.Match[str]]:
        """But for those that the instruction names, which are the model's to change."""
        found = list((_IN_CODE if self.is_code else _IN_DOCUMENT).finditer(text))
        named = _NAMED_ADDRESS.findall(self.instruction) if found else []
        return [each for each in found if not any(name in each[0] for name in named)]


@dataclass(frozen=True)
class Pattern:
    """What the model does to most parts, which is taken for what the instruction asks."""

    aim: Aim
    growth: float
    """In bytes."""
    is_summary: bool
    kept: frozenset[str]
    """The structures that it was not told to remove or convert."""

    @classmethod
    def of(cls, versions: Sequence[tuple[str, str]], aim: Aim) -> "Pattern":
        growth = statistics.median([_size(new) / _size(old) for old, new in versions] or [1])
        # From Hindi or Russian into English, the bytes are far fewer and the characters are not.
        in_chars = statistics.median([len(new) / len(old) for old, new in versions] or [1])
        kept = set()
        for name, find in aim.structures.items():
            losses = [_lost(find, old, new) for old, new in versions if find(old)]
            if not all(losses) or (len(losses) < _LEAST_HABIT and not aim.is_reshaping):
                kept.add(name)
        return cls(aim, growth, max(growth, in_chars) < _SHORTEST, frozenset(kept))

    def lost(self, old: str, new: str) -> list[str]:
        if self.is_summary or old == new:
            return []
        return [name for name, find in self.aim.structures.items() if _lost(find, old, new)]

    def damages(self, old: str, new: str) -> bool:
        """A fence that is left open would turn all the code after it into text, and the text into code."""
        opens_a_fence = (len(_FENCE.findall(new)) - len(_FENCE.findall(old))) % 2 == 1
        return old != new and (opens_a_fence or is_echoed(new, old) or not self.kept.isdisjoint(self.lost(old, new)))

    def is_odd_length(self, old: str, new: str) -> bool:
        is_telling = old != new and not self.is_summary and max(_size(old), _size(new)) >= _LEAST_BYTES
        if not is_telling:
            return False
        # With fewer paragraphs or list items, a smaller shortfall tells that one was skipped.
        least = 0.9 if len(_BLOCK.findall(new.strip())) < len(_BLOCK.findall(old.strip())) else 0.6
        return not self.growth * least <= _size(new) / _size(old) <= self.growth * 2

    def loses_numbers(self, old: str, new: str) -> bool:
        """Separators and the order of a date's parts vary by language, so only runs of digits are compared."""
        joined = "".join(_DIGITS.findall(new))
        return not self.is_summary and any(digits.lstrip("0") not in joined for digits in _DIGITS.findall(old))


def _table_rows(text: str) -> list[int]:
    """The cells of each. The bars at a row's ends are optional, where a rule shows that it is a table's."""
    is_table = bool(_TABLE_RULE.search(text))
    rows = [row for line in text.split("\n") if (row := line.strip()).startswith("|") or (is_table and "|" in row)]
    return [len(_BAR.findall(row.removeprefix("|").removesuffix("|"))) for row in rows]


def _lost(find: _Finder, old: str, new: str) -> bool:
    return bool(Counter(find(old)) - Counter(find(new)))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
