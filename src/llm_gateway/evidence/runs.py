"""Evidence for a question about a failed run: its causes, and the lines that the question's own words find."""

import bisect
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..documents.passages import Kind
from ..progress import Progress
from . import clean
from .citations import Excerpt, Span
from .corpus import Corpus, File, Line
from .failures import blocks
from .failures.causes import Census
from .failures.explanation import Explanation
from .failures.signs import sign_of
from .intent import Intent
from .language import ENGLISH_STOPWORDS
from .selection import FAILURE_WIDTH, Exhibit, Quote, Quoter, Ranking, grown, surroundings
from .terms import words_of
from .weights import SIGNS, Relevance, Weight

_DOCUMENT = re.compile(r"\.(?:md|markdown|rst|adoc|tex|org)$", re.IGNORECASE)
_GROWN = 200
_SPARE_CHARS = 6000


class Run(NamedTuple):
    corpus: Corpus
    census: Census


def asked_about(corpus: Corpus, kinds: dict[File, Kind], intent: Intent, progress: Progress) -> Run | None:
    """The output that the question is about, if any. Code and documents speak of errors that never happened."""

    def survey(files: list[File]) -> Run:
        part = corpus.only(files)
        return Run(part, Census(part, lambda done: progress.count("scanning", done, len(part.pages))))

    if not (intent.names_failure or intent.asks_why):
        return None
    logs = [file for file, kind in kinds.items() if kind is Kind.LOG]
    if 2 * sum(file.lines for file in logs) > corpus.lines:
        return survey(logs)
    # A stray log does not make "where are errors handled?" or "why is it cached?" a question about a run.
    is_about_nothing_else = ENGLISH_STOPWORDS.issuperset(words_of(intent.subject_in_a_run))
    if not (is_about_nothing_else or (intent.names_failure and intent.asks_why)):
        return None
    plain = [file for file, kind in kinds.items() if kind is Kind.PROSE and not _DOCUMENT.search(file.text_name)]
    failed = {cause.file.name for cause in survey(logs + plain).census.causes if SIGNS[cause.sign] > Weight.TELLING}
    return survey([file for file in kinds if file.name in failed]) if failed else None


def explain(
    run: Run, matches: Sequence[tuple[Span, float]], budget: int, *, with_causes: bool, with_times: bool
) -> list[Excerpt]:
    """Best first. Each of the `matches` comes with its relevance, of which 1 is the most."""
    files = {file.name: file for file in run.corpus.files}
    found = list(Explanation(run.corpus, run.census).exhibits()) if with_causes else []
    for span, relevance in matches[:_GROWN]:
        found += _around(run.corpus, _line_of(run.corpus, files[span.file.name], span), relevance, span)
    quoter = Quoter(min(FAILURE_WIDTH, budget // 2), about_time=with_times)
    choices, size = [], 0
    for choice in Ranking(found, quoter, budget):
        choices.append(choice)
        if (size := size + sum(len(str(quote)) for quote in choice.quotes)) > budget + _SPARE_CHARS:
            break
    least = choices[0].gain * Relevance.WORTH_SHOWING_OF_A_RUN if choices else 0
    excerpts: list[Excerpt] = []
    folded: set[tuple[File, str | None]] = set()
    for quotes in (choice.quotes for choice in choices if choice.gain >= least):
        # A neighbour that is one of the repeats has been counted already.
        first = quotes[0].line
        if quotes[1:] or (first.file, clean.repeat_key(first.raw, with_times=with_times)) not in folded:
            excerpts.append([span_of(run.corpus, quote) for quote in quotes])
            folded.update((quote.line.file, quote.repeat_key) for quote in quotes)
    return excerpts


def span_of(corpus: Corpus, quote: Quote) -> Span:
    key = None if corpus.is_fragment(quote.line) else quote.repeat_key  # Equal fragments do not make equal lines.
    return Span(quote.line.file, quote.line.number, quote.line.position, quote.text, repeat_key=key)


def _line_of(corpus: Corpus, file: File, span: Span) -> Line:
    """Of a line in fragments, the one that has the match."""
    positions = range(file.start, file.end)
    first, end = (
        bisect.bisect(positions, n, key=lambda at: corpus.line(at).number) for n in (span.number - 1, span.number)
    )
    around_match = span.text[span.focus :][:100]
    return next(
        (line for line in map(corpus.line, positions[first:end]) if around_match in line.raw),
        corpus.line(positions[first]),
    )


def _around(corpus: Corpus, line: Line, relevance: float, span: Span) -> Iterator[Exhibit]:
    sign = sign_of(line.text)
    block = blocks.of_failure(corpus, line) if SIGNS.get(sign, 0) >= Weight.TELLING else [line]
    focus = max(0, line.text.find(span.text[span.focus :][:20].strip())) if block[0] == line else None
    score = Relevance.BESIDE_SIGNS * relevance + SIGNS.get(sign, 0)
    yield (anchor := Exhibit(block[:1], score, (clean.shape(line.text), sign), focus))
    yield from grown(anchor, block[1:])
    yield from surroundings(anchor, blocks.neighbours(corpus, line))
