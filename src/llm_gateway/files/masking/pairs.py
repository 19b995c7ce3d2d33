"""Finds the secret in a record that has a field for the name and one for the value: `name: DB_PASSWORD`, `value: …`."""

import re
from collections.abc import Iterator

from . import groups, names
from .values import QUOTED, is_secret

_LABELS = "name", "key", "variable", "setting"
_SIGN = r"""(?:\\{0,7}["'])?[ \t]{0,40}+(?:=>|[:=>])[ \t]{0,40}+"""
_NAME = rf"""(?:\\{{0,7}}["'])?(?=[\w./:-]{{0,80}}?(?:[ ]?(?:{"|".join(names.CUES)})))([\w./:-]{{1,100}}+(?: key\b)?)"""
_VALUE = re.compile(rf"value{_SIGN}")
_NEXT_RECORD = re.compile(rf"""[{{}}]|/>|\n\s*-[ -]|\n\s*\n|(?<![\w/])(?:{"|".join(_LABELS)}){_SIGN}""")
_BARE = re.compile(r"(?P<value>(?:(?! [|#] |</|, [\w-]+[:=]| [\w-]+=|[ \t]*[}\])]?,?[ \t]*(?:[\r\n]|$))[^\r\n])++)")
_FARTHEST = 400


def find(text: str, lower: str) -> Iterator[tuple[int, int]]:
    """`lower` is the text in lower case."""
    done = 0
    found = (name for label in _LABELS for name in re.finditer(label + _SIGN + _NAME, lower))
    for name in sorted(found, key=re.Match.start):
        kind = names.kind_of(text[name.start(1) : name.end(1)], is_constant=False)
        if not kind or not (label := _value_label(lower, name)) or label.end() < done:
            continue
        group, done = groups.find(text, label.start(), label.end(), "", kind)
        yield from group
        if not group and (value := QUOTED.match(text, label.end()) or _BARE.match(text, label.end())):
            done = value.end()
            if is_secret(value["value"], kind):
                yield value.span("value")


def _value_label(lower: str, name: re.Match[str]) -> re.Match[str] | None:
    """The one after the name, or else the one before, in the same record."""
    after = _VALUE.search(lower, name.end(), name.end() + _FARTHEST)
    if after and not _NEXT_RECORD.search(lower, name.end(), after.start()):
        return after
    *_, before = None, *_VALUE.finditer(lower, max(0, name.start() - _FARTHEST), name.start())
    if not before or _NEXT_RECORD.search(lower, before.end(), name.start()):
        return None
    # With nothing to part the records, a value belongs to the name before it.
    *_, opening = None, *_NEXT_RECORD.finditer(lower, max(0, before.start() - _FARTHEST), before.start())
    return None if opening and opening[0][0].isalpha() else before
