"""Holds the model's answer against the evidence. A small model invents names and numbers freely."""

import re
from collections.abc import Sequence

from .report import Cited

_NAMED = re.compile(
    r"""`([^`]+)` | "([^"]+)" | (?<!\w)'([^']+)'(?!\w)
    | ( \d{1,3}(?:,\d{3})+\b | \w+(?=\() | (?<![\w.-])(?:--|\.)[a-z][\w.-]* )
    | ( (?a: [\w./\\:@-]*(?: \d | _ | [a-z][A-Z] | [A-Z]{2} | \w[./\\]\w )[\w./\\:@-]* ) | \d+ )
    | (?<=[\w,:;]\ )([A-Z][a-zà-ÿ]+)""",
    re.VERBOSE,
)
_SPELT = dict(
    zip(
        """zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
        eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million twice
        """.split(),  # noqa: SIM905
        (0, *range(2, 20), *range(20, 101, 10), 1000, 1_000_000, 2),
        strict=True,
    )
)
_ABSENCE = re.compile(
    r"\b(?:no|none|nothing|nowhere|never|absent)\b(?: \w+)?"
    r"|(?:\bnot|n't|cannot) (?:\w+ ){0,2}?"
    r"(?:mention|contain|appear|find|found|present|exist|occur|include|show|any"
    r"|say|stated|specif|list|provid|seen|in the)\w*",
    re.IGNORECASE,
)
_TELLING = re.compile(r"\d+|[a-z]{4}|[^\W\0-\x7f]{2}")
LONGEST_REASON = 55
_HARMLESS = {"ci", "e.g", "i.e", "i", "ok"}


def fault(answer: str, evidence: Sequence[Cited], *, read_everything: bool) -> str | None:
    """Why the answer must not be passed on, if so. The reason never repeats what was invented."""
    shown = "\n".join(f"{each.path} {each.text} {each.count if each.count > 1 else ''}" for each in evidence).casefold()

    def is_shown(name: str) -> bool:
        literal = re.escape(name.casefold())
        if name.replace(",", "").isdigit():  # Neither 2 nor 4 is in 2.4.
            literal = rf"(?<!\d\.){literal.replace(',', ',?')}(?!\.\d)"
        return bool(re.search(rf"(?<![a-z0-9]){literal}(?![0-9]|(?<=[a-z])[a-z])", shown))

    for found in _NAMED.finditer(answer):
        name = next(filter(None, found.groups())).rstrip(".:-/, ").removeprefix("./").lstrip(":/, ")
        if name.casefold() not in _HARMLESS and not is_shown(name):
            return "it named something that the evidence does not contain"
    for word, number in _SPELT.items():
        if re.search(rf"(?<!non-)\b{word}\b", answer, re.IGNORECASE) and not (is_shown(word) or is_shown(str(number))):
            return "it gave a number that the evidence does not contain"
    if not any(word in shown for word in _TELLING.findall(answer.casefold())):
        return "it had no word in common with the evidence"
    if not read_everything and not all(found[0].casefold() in shown for found in _ABSENCE.finditer(answer)):
        return "it claimed an absence, but read only a part"
    return None
