"""Decides how a question is answered, and fills the room that there is with the best evidence."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..documents.passages import Kind
from ..inference.embeddings import Embedder
from ..progress import Progress
from . import clean, runs
from .citations import Citations, Excerpt, Span, count_repeats
from .corpus import Corpus, File
from .intent import Intent
from .passages import kinds_of
from .search import Hit, Retrieval, search

_LINE_WIDTH = 300
_NAMES_WIDTH = 60
_MOST_MISSES = 30
_MOST_LEADS = 3
_SAMPLES = 3

Offer = Sequence[Excerpt]
"""The same evidence at several lengths, longest first."""


@dataclass(frozen=True)
class Finding:
    citations: Citations
    account: str
    """For the coverage: what is not shown, and why."""


def find(
    corpus: Corpus,
    intent: Intent,
    room: int,
    embedder: Callable[[], Embedder | None],
    progress: Progress,
    picks: Sequence[Span] = (),
) -> Finding:
    """`room` is for the evidence and the account together. `picks` are the chat model's, best first."""
    kinds = kinds_of(corpus)
    run = runs.asked_about(corpus, kinds, intent, progress)
    subject = intent.subject_in_a_run if run and run.census.causes else intent.subject
    searched = search(corpus, kinds, intent, subject, embedder, progress)

    width = room // 2
    room -= len(_account(searched, len(searched.matches) + bool(searched.matches), len(picks), width))

    hits = _sampled(searched.hits, room)
    explained = {file.name for file in run.corpus.files} if run else set()
    logs = {file.name for file, kind in kinds.items() if kind is Kind.LOG} & explained
    sources: list[list[Offer]] = []
    if run:
        in_logs = [hit for hit in hits if hit.candidate.file.name in logs]
        matches = [(span, hit.score) for hit in in_logs for span in hit.matching]
        # "What happened to order 7731902?" does not ask for all else that went wrong.
        with_causes = intent.names_failure or not (searched.is_by_name and matches)
        excerpts = runs.explain(run, matches, room, with_causes=with_causes, with_times=intent.about_time)
        sources.append([[excerpt] for excerpt in excerpts])
    offers = _Offers(corpus, kinds, intent, min(_LINE_WIDTH, room // 2), searched.is_listing)
    sources += [
        [offer for hit in hits if hit.candidate.file.name not in logs for offer in offers.of(hit)],
        [[[offers.alone(span)]] for span in searched.sentences],
        [[[pick if kinds[pick.file] is Kind.LOG else pick._replace(repeat_key=None)]] for pick in picks],
    ]
    sources = list(filter(None, sources))
    spans = (span for source in sources for offer in source for span in offer[0])
    citations = Citations(count_repeats(corpus, spans, with_times=intent.about_time))
    # Each source has an equal share. What one leaves goes to the others, in order.
    for source in sources:
        _fill(citations, source, citations.size + room // len(sources))
    for source in sources if sources[1:] else ():
        _fill(citations, source, room)
    not_shown = [span for span in searched.matches if not citations.covers(offers.keyed(span))]
    picks_not_shown = {(pick.file, pick.number) for pick in picks if not citations.shows(pick)}
    return Finding(citations, _account(searched, len(not_shown), len(picks_not_shown), width))


def _sampled(hits: Sequence[Hit], room: int) -> list[Hit]:
    """Of log entries that match alike and differ only in numbers, all if they fit. Else a few say as much as many."""
    alike: defaultdict[object, list[Hit]] = defaultdict(list)
    for hit in hits:
        if hit.candidate.kind is Kind.LOG:
            alike[hit.candidate.shape, hit.terms].append(hit)
    too_many = (group for group in alike.values() if sum(len(hit.candidate.text) for hit in group) > room)
    spare = {hit.candidate for group in too_many for hit in group[_SAMPLES:]}
    return [hit for hit in hits if hit.candidate not in spare]


def _account(searched: Retrieval, not_shown: int, picks_not_shown: int, width: int) -> str:
    absent = clean.shortened(", ".join(searched.absent), _NAMES_WIDTH)
    matches = "1 match" if not_shown == 1 else f"{not_shown:,} matches"
    notes = {
        f"{picks_not_shown:,} of its picks did not fit in max_chars": picks_not_shown,
        "ranked only the likeliest part": searched.is_partial,
        f"{'at least ' * searched.is_partial}{matches} not shown: grep lists them all": not_shown,
        f"no file has {absent}": absent,
        "few words matched, and there is too much text to search it all by meaning": searched.is_too_big_for_meaning,
        "copies in other files left out": searched.copies,
        "no word matched, so these are the nearest in meaning": searched.sentences and not searched.matches,
        "by words only: for meaning too, run `llm-gateway pull embeddings`": searched.lacked_embedder,
    }
    return clean.excerpt("".join(f"; {note}" for note, applies in notes.items() if applies), width, None)


def _fill(citations: Citations, offers: Sequence[Offer], limit: int) -> None:
    misses = 0
    for offer in offers:
        misses = 0 if any(citations.add(excerpt, limit) for excerpt in offer) else misses + 1
        if misses > _MOST_MISSES:
            return


@dataclass(frozen=True)
class _Offers:
    """Turns hits into the lines to show."""

    corpus: Corpus
    kinds: dict[File, Kind]
    intent: Intent
    width: int
    is_listing: bool

    def of(self, hit: Hit) -> Iterator[Offer]:
        brief = [self.alone(span) for span in hit.matching]
        if self.is_listing:
            yield from ([[span]] for span in brief)
            return
        leads = {span.at for span in hit.matching[:_MOST_LEADS]}
        first, *rest = hit.candidate.lines()
        whole = [self.keyed(first), *(span._replace(is_lead=span.at in leads) for span in rest)]
        if hit.candidate.kind is Kind.TABLE and first.number > 1:
            header = self.corpus.line(first.file.start)
            yield [[Span(first.file, 1, 0, header.raw).narrowed(self.width)]]
        yield [whole, brief[:1] or [self.alone(first)]]

    def alone(self, span: Span) -> Span:
        return self.keyed(span).narrowed(self.width)

    def keyed(self, span: Span) -> Span:
        """Only in a log does one line stand for its repeats. In code, each is a place of its own."""
        if self.kinds[span.file] is not Kind.LOG or span.is_cut_before or span.is_cut_after:
            return span
        return span._replace(repeat_key=clean.repeat_key(span.text, with_times=self.intent.about_time))
