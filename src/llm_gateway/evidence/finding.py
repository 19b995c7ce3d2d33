"""The evidence that ranking alone finds, before any model has read it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..progress import Progress
from . import passages
from .corpus import Corpus
from .failures.causes import Census
from .failures.explanation import Explanation
from .intent import Intent
from .search import Search
from .selection import FAILURE_WIDTH, Choice, Quote, Quoter, Ranking

_WEAK_MATCH = 7
_WORTH_SHOWING = 0.2
"""Of the best gain. Claude pays for every line, so the budget is a limit and not a goal."""
_SPARE_CHARS = 6000
_WRITTEN_BY_HAND = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|swift|[ch](?:pp)?|cc|cs|rb|php|sh|md|rst|toml)$")


@dataclass(frozen=True)
class Finding:
    quoter: Quoter
    worthwhile: list[Choice]
    runners_up: list[Choice]
    """Not shown unless the model picks them."""
    matches: int

    @property
    def best_first(self) -> Iterator[Quote]:
        return (quote for choice in (*self.worthwhile, *self.runners_up) for quote in choice.quotes)


def find(corpus: Corpus, intent: Intent, budget: int, progress: Progress) -> Finding:
    if intent.about_failure and intent.terms and _is_source(corpus):
        intent = Intent.parse(intent.text, of_a_run=False)
    search = Search(corpus, intent)
    hits = search.run(progress) if intent.terms else []
    found, matches = list(passages.around(corpus, intent, hits)), search.matches
    if intent.about_failure:
        census = Census(corpus, lambda done: progress.count("scanning", done, len(corpus.pages)))
        found += Explanation(corpus, census).passages()
        matches = max(matches, census.lines)
    best = max((passage.score for passage in found), default=0)
    if best < _WEAK_MATCH:
        found += passages.overview(corpus, max(best, 1))
    # A few strong hits can each be shown at length, as a paragraph of prose needs.
    strong = sum(hit.score >= best / 2 for hit in hits)
    width = FAILURE_WIDTH if intent.about_failure else max(400, min(1500, budget // (2 * strong + 1)))
    quoter = Quoter(min(width, budget // 2), about_failure=intent.about_failure, about_time=intent.about_time)

    choices, size = [], 0
    for choice in Ranking(found, quoter, budget):
        choices.append(choice)
        if (size := size + sum(len(str(quote)) for quote in choice.quotes)) > budget + _SPARE_CHARS:
            break
    least = choices[0].gain * _WORTH_SHOWING * (0.35 if intent.about_failure else 1) if choices else 0
    worthwhile = [choice for choice in choices if choice.gain >= least]
    return Finding(quoter, worthwhile, [choice for choice in choices if choice.gain < least], matches)


def _is_source(corpus: Corpus) -> bool:
    """Code and documents speak of errors that have not happened."""
    if any(".log" in file.name for file in corpus.files):
        return False
    return 2 * sum(file.lines for file in corpus.files if _WRITTEN_BY_HAND.search(file.name)) > corpus.lines
