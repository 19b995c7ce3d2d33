"""What a competent Claude would have spent on the same files with its own tools. The ledger credits no more."""

from collections.abc import Sequence
from pathlib import PurePath

from ..documents.passages import Kind
from ..ledger.savings import Credit, by_hand
from . import clean
from .citations import Cited
from .corpus import Corpus
from .intent import Intent
from .language import language_of
from .passages import kinds_of
from .terms import Terms

_GREP_LINES = 20  # As in `| head -20`. That keeps it within what Claude Code shows of a command.
_CONTEXT_LINES = 10  # As in `grep -C5`, which shows a definition, a paragraph or an entry in the same call.
_LOOK_LINES = 60  # Code that was not found by its name has to be read, with a second call.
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
    terms = Terms(subject, language_of(question, ""))
    asked = sorted(set(terms.roots))
    found = [word for word in asked if word in shown]
    if not (found or failure) or 2 * len(found + failure) < len(asked):
        return None
    best = next((file for file in corpus.files if file.name == evidence[0].path), corpus.files[0])
    is_read = not terms.names and Kind.CODE in kinds_of(corpus.only([best])).values()
    look = _lines(corpus, _LOOK_LINES if is_read else _CONTEXT_LINES)
    return _credit(corpus, 1 + is_read, _grep(corpus, found or failure) + look, [*asked, *failure])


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
    """The size of what a search for the rarest of the words prints."""
    pages = corpus.pages[:: len(corpus.pages) // _SAMPLED_PAGES + 1]
    texts = [clean.folded(page.text) for page in pages]
    rarest = min(words, key=lambda word: sum(text.count(word) for text in texts))
    widths: list[int] = []
    for page, text in zip(pages, texts, strict=True):
        if len(widths) < _GREP_LINES and rarest in text:
            place = _NUMBER_WIDTH + len(page.file.name) * (len(corpus.files) > 1)
            widths += (place + min(len(line), _LINE_WIDTH) for line in text.split("\n") if rarest in line)
    if not widths:  # The evidence shows that there is a match, though the sample has none.
        return _lines(corpus, 1)
    return sum(widths) / len(widths) * min(len(widths) * len(corpus.pages) / len(pages), _GREP_LINES)


def _lines(corpus: Corpus, count: int) -> float:
    """The size of that many lines of average length, numbered."""
    return min(count, corpus.lines) * (min(corpus.size / max(1, corpus.lines), _LINE_WIDTH) + _NUMBER_WIDTH)
