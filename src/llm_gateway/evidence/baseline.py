"""What a competent Claude would have spent on the same files with its own tools. The ledger credits no more."""

import heapq
from collections.abc import Sequence
from pathlib import PurePath

from ..ledger.savings import Credit, by_hand
from . import clean
from .citations import Cited
from .corpus import Corpus
from .intent import Intent
from .language import language_of
from .terms import Terms

_GREP_WORDS = 2  # The rarest, as in `grep -rniE 'one|other'`.
_GREP_LINES = 50  # As in `| head -50`. That keeps it within what Claude Code shows of a command.
_LOOK_LINES = 60  # Around the best match: a function, a stack trace or a section.
_SKIM_LINES = 100  # As in `head -50` and `tail -50`.
_LINE_WIDTH = 500  # Claude Code's own search prints no longer line.
_NUMBER_WIDTH = 6
_FAILURE_WORDS = ("error", "fail")
_SAMPLED_PAGES = 16  # About 1 MB. The matches in more are worked out from these, so that no read is slowed.


def for_question(corpus: Corpus, question: str, evidence: Sequence[Cited]) -> Credit | None:
    """A grep, then a look at the lines. None for a miss: the evidence has under half of the question's words."""
    intent = Intent.parse(question)
    shown = clean.folded("\n".join(f"{each.within or ''}\n{each.text}" for each in evidence))
    failure = [word for word in _FAILURE_WORDS if intent.names_failure and word in shown]
    subject = intent.subject_in_a_run if failure else intent.subject
    asked = sorted(set(Terms(subject, language_of(question, "")).roots))
    found = [word for word in asked if word in shown]
    if not (found or failure) or 2 * len(found + failure) < len(asked):
        return None
    return _credit(corpus, 2, _grep(corpus, found or failure) + _lines(corpus, _LOOK_LINES), [*asked, *failure])


def for_overview(corpus: Corpus) -> Credit:
    """A look at the size, then at both ends."""
    return _credit(corpus, 2, _lines(corpus, _SKIM_LINES), [])


def _credit(corpus: Corpus, calls: int, read: float, words: list[str]) -> Credit:
    if read >= (whole := corpus.size + corpus.lines * _NUMBER_WIDTH) or corpus.lines <= _LOOK_LINES:
        calls, read = 1, min(read, whole)
    # A PDF or the like is first turned into text, which takes one more command.
    calls += any(file.places is not None for file in corpus.files)
    # The same files, however their paths are spelt.
    files = sorted((PurePath(file.name).name, file.lines) for file in corpus.files)
    return by_hand(calls, read, 0, ("read", words, files, corpus.size))


def _grep(corpus: Corpus, words: Sequence[str]) -> float:
    pages = corpus.pages[:: len(corpus.pages) // _SAMPLED_PAGES + 1]
    texts = [clean.folded(page.text) for page in pages]
    rarest = heapq.nsmallest(_GREP_WORDS, words, key=lambda word: sum(text.count(word) for text in texts))
    widths: list[int] = []
    for page, text in zip(pages, texts, strict=True):
        if len(widths) < _GREP_LINES and (here := [word for word in rarest if word in text]):
            place = _NUMBER_WIDTH + len(page.file.name) * (len(corpus.files) > 1)
            lines = (line for line in text.split("\n") if any(map(line.__contains__, here)))
            widths += (place + min(len(line), _LINE_WIDTH) for line in lines)
    if not widths:  # The evidence shows that there is a match, though the sample has none.
        return _lines(corpus, 1)
    return sum(widths) / len(widths) * min(len(widths) * len(corpus.pages) / len(pages), _GREP_LINES)


def _lines(corpus: Corpus, count: int) -> float:
    """The size of that many lines of average length, numbered."""
    return min(count, corpus.lines) * (min(corpus.size / max(1, corpus.lines), _LINE_WIDTH) + _NUMBER_WIDTH)
