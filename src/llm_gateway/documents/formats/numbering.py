"""The numbers of a Word document's lists and clauses. The file holds only the rules for counting."""

import re
from collections import defaultdict

from lxml.etree import Element

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_MOST_SPELT = 4000


def setting(element: Element | None, path: str) -> str:
    """The `w:val` at a path such as "pPr/pStyle", or ""."""
    found = None if element is None else element.find("{*}" + path.replace("/", "/{*}"))
    return "" if found is None else attribute(found, "val")


def attribute(element: Element, name: str) -> str:
    """In the element's own namespace, which is another in strict OOXML."""
    namespace, end, _ = str(element.tag).rpartition("}")
    return element.get(namespace + end + name, "")


class Numbering:
    def __init__(self, rules: Element) -> None:
        self._schemes = {attribute(each, "abstractNumId"): each for each in rules.iterfind("{*}abstractNum")}
        self._lists = {attribute(each, "numId"): each for each in rules.iterfind("{*}num")}
        self._levels: dict[str, dict[int, Element]] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def next(self, list_id: str, depth: int) -> str:
        """Counts a paragraph, and gives what stands before it: "2.1 ", "(a) ", "- " or ""."""
        if list_id not in self._lists:
            return ""
        scheme = setting(self._lists[list_id], "abstractNumId")
        counts = self._counts[scheme]  # Lists of one scheme count on from each other, unless told to start again.
        if list_id not in self._levels:
            self._begin(list_id, scheme)
        levels = self._levels[list_id]

        def start(index: int) -> int:
            return int(setting(levels.get(index), "start") or 0)

        def shown(mark: re.Match[str]) -> str:
            index = int(mark[1]) - 1
            return _spelt(counts.get(index, start(index)), setting(levels.get(index), "numFmt"))

        counts[depth] = counts.get(depth, start(depth) - 1) + 1
        for deeper in [index for index in counts if index > depth]:
            del counts[deeper]
        if setting(levels.get(depth), "numFmt") == "bullet":
            return "- "
        label = re.sub(r"%(\d)", shown, setting(levels.get(depth), "lvlText")[:100])
        return label and f"{label} "

    def _begin(self, list_id: str, scheme: str) -> None:
        own = self._lists[list_id]
        written = [*self._schemes.get(scheme, own).iter("{*}lvl"), *own.iter("{*}lvl")]
        self._levels[list_id] = {int(attribute(each, "ilvl") or 0): each for each in written}
        for override in own.iterfind("{*}lvlOverride"):
            if start := setting(override, "startOverride"):
                self._counts[scheme][int(attribute(override, "ilvl") or 0)] = int(start) - 1


def _spelt(number: int, style: str) -> str:
    if not (0 < number < _MOST_SPELT and style.endswith(("Letter", "Roman"))):
        return "" if style == "none" else f"{number:0{2 if style == 'decimalZero' else 1}}"
    text = ""
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if style.startswith("upper") else text
