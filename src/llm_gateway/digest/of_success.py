"""Selects what a command that succeeded has warned of, and its summary."""

from ..evidence.failures.causes import Cause, Setting
from ..evidence.failures.rules import Sign
from . import notes
from .draft import Draft

_MOST_WARNINGS, _MOST_ERRORS = 12, 6
_ERRORS = frozenset({Sign.END, Sign.TEST, Sign.FINDING, Sign.FATAL, Sign.ERROR, Sign.DIAGNOSTIC})


def fill(draft: Draft) -> str:
    """Returns the closing note."""
    draft.add_ending(Sign.SUMMARY, Sign.TALLY)
    causes = [cause for cause in draft.census.causes if cause.setting is Setting.ALONE]
    errors = [cause for cause in causes if cause.sign in _ERRORS]  # A script can lose a command's status.
    warnings = [cause for cause in causes if cause.sign is Sign.WARNING]
    for cause in (*_kinds_first(errors)[:_MOST_ERRORS], *_kinds_first(warnings)[:_MOST_WARNINGS]):
        first = cause.failures[0]
        line = draft.corpus.line(first.position)
        draft.state(cause, first, [line, *notes.arrow_below(line, draft.corpus), *draft.explanation.message(first)])
    for line in draft.odd_lines():
        draft.add([line])
    draft.add_surroundings()
    if any(cause not in draft.stated for cause in errors):
        return draft.closing([*errors, *warnings], "error or warning", "errors and warnings")
    return draft.closing(warnings, "kind of warning", "kinds of warning")


def _kinds_first(causes: list[Cause]) -> list[Cause]:
    """The first of each kind, and then the others."""
    firsts = set({cause.kind: cause for cause in reversed(causes)}.values())
    return sorted(causes, key=lambda cause: cause not in firsts)
