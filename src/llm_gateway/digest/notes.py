"""What a digest says in its own words: how many failures a cause stands for, and how many causes are not shown."""

from collections.abc import Sequence

from ..evidence import clean
from ..evidence.corpus import Corpus, Line
from ..evidence.failures import wording
from ..evidence.failures.causes import TITLE_LINES, Cause, Failure, Setting, name_of
from ..evidence.failures.rules import Sign
from .quoting import MaskingQuoter

FEW_NAMES, MANY_NAMES, ALL_NAMES = 100, 400, 1500
"""In characters."""

_NAME_CHARS = 120
_AT_A_PLACE = frozenset({Sign.FINDING, Sign.DIAGNOSTIC, Sign.WARNING})
_NOT_COUNTED = frozenset({Sign.SUMMARY, Sign.TALLY, Sign.MENTION})


def on_cause(cause: Cause, chars: int, corpus: Corpus, quoter: MaskingQuoter) -> str:
    """Its count, and the names of its tests or its places, as far as they fit."""
    if cause.count == 1 or cause.setting is Setting.INSIDE or cause.sign in _NOT_COUNTED:
        return ""
    names: dict[str, None] = {}
    named = 0
    for name in filter(None, (_name(failure, corpus, quoter) for failure in cause.failures)):
        if (chars := chars - len(name) - 2) < 0:
            break
        names[name], named = None, named + 1
    count = f"{cause.count:,} {'tests failed ' * (cause.sign is Sign.TEST)}like this"
    count += ", perhaps for different reasons" * cause.is_mixed
    return f"[{count}: {', '.join(names)}{', …' * (named < cause.count)}]" if names else f"[{count}]"


def on_missing(causes: Sequence[Cause], shown: set[int], one: str, many: str, *, are_all: bool) -> str:
    """Of causes that were not stated. `shown` are the positions of the digest's lines."""
    if not (left := [cause for cause in causes if not shown.issuperset(_message(cause))]):
        return ""
    if not are_all:
        return f"[Not shown: at least {len(left):,} more {many}.]"
    times = sum(cause.count for cause in left)
    in_all = f", seen {times:,} times" if times > len(left) else ""
    return f"[Not shown: {len(left):,} more {many if left[1:] else one}{in_all}.]"


def arrow_below(line: Line, corpus: Corpus) -> list[Line]:
    """rustc and ruff give the place on a line of its own: `--> src/lib.rs:4:9`."""
    return [each for each in corpus.after(line, 1) if each.text.lstrip().startswith("-->")]


def _name(failure: Failure, corpus: Corpus, quoter: MaskingQuoter) -> str:
    line, name = corpus.line(failure.position), ""
    if failure.symptom.sign is Sign.TEST:
        below = (quoter.masked(each).text for each in corpus.after(line, TITLE_LINES))
        name = name_of(failure.symptom, quoter.masked(line).text, below)
    elif failure.symptom.sign in _AT_A_PLACE:
        placed, *_ = *arrow_below(line, corpus), line
        name = wording.place(quoter.masked(placed).text)
    return clean.shortened(name, _NAME_CHARS)


def _message(cause: Cause) -> list[int]:
    """The positions of the lines that say what is wrong."""
    first = cause.failures[0]
    return [first.body[index] for index in first.report.message] if first.report else [first.position, *first.body]
