"""Finds the secret in a record with one field for the name and one for the value: `name: DB_PASSWORD`, `value: …`."""

import re
from collections.abc import Iterator

from . import groups, names
from .cells import is_hidden
from .names import Secrecy
from .values import QUOTED, is_secret

_LABELS = "name", "key", "variable", "setting"
_SIGN = r"""(?:\\{0,7}["'])?[ \t]{0,40}+(?:=>|[:=>])[ \t]{0,40}+"""
_CUE = "|".join(names.CUES)
_NAME = (
    rf"""(?:\\{{0,7}}["'](?=[\w./: -]{{0,80}}?(?:{_CUE}))([\w./: -]{{1,100}}+)(?=["'\\])"""
    rf"|(?=[\w./:-]{{0,80}}? ?(?:{_CUE}))([\w./:-]{{1,100}}+(?: (?:key|password|secret|token)\b)?))"
)
_VALUE = re.compile(rf"value{_SIGN}")
# A diff puts its own sign before a line.
_NEXT_RECORD = re.compile(rf"[{{}}]|/>|\n[+-]?\s*- (?! )|\n---|\n\s*\n|(?<![\w/])(?:{'|'.join(_LABELS)}){_SIGN}")
_BARE = re.compile(r"(?P<value>(?:(?! [|#] |</|, [\w-]+[:=]| [\w-]+=|[ \t]*[}\])]?,?[ \t]*(?:[\r\n]|$))[^\r\n])++)")
_BELOW = re.compile(r"\r?\n +(?P<value>[^\s:]++)(?=[\r\n]|$)")
_FARTHEST = 400


def find(text: str, lower: str) -> Iterator[tuple[int, int]]:
    """`lower` is the text in lower case."""
    done = 0
    found = (name for label in _LABELS for name in re.finditer(label + _SIGN + _NAME, lower))
    for name in sorted(found, key=re.Match.start):
        start, end = name.span(name.lastindex or 0)
        if not (kind := names.kind_of(text[start:end], is_constant=False)):
            continue
        for label in list(_after(lower, name)) or _before(lower, name):
            if (at := label.end()) < done:
                continue
            group, done = groups.find(text, label.start(), at, "", kind)
            yield from group
            if not group and (value := QUOTED.match(text, at) or _BARE.match(text, at) or _BELOW.match(text, at)):
                done = value.end()
                if is_secret(value["value"], kind) if kind is Secrecy.SECRET else is_hidden(value["value"], kind):
                    yield value.span("value")


def _after(lower: str, name: re.Match[str]) -> Iterator[re.Match[str]]:
    """The labels of values in the rest of the record. A diff has two."""
    end = name.end() + _FARTHEST
    following = _NEXT_RECORD.search(lower, name.end(), end)
    return _VALUE.finditer(lower, name.end(), following.start() if following else end)


def _before(lower: str, name: re.Match[str]) -> list[re.Match[str]]:
    *_, label = None, *_VALUE.finditer(lower, max(0, name.start() - _FARTHEST), name.start())
    if not label or _NEXT_RECORD.search(lower, label.end(), name.start()):
        return []
    # With nothing to part the records, a value belongs to the name before it.
    *_, opening = None, *_NEXT_RECORD.finditer(lower, max(0, label.start() - _FARTHEST), label.start())
    return [] if opening and opening[0][0].isalpha() else [label]
