"""Ranks the passages of a corpus for a question, by words and by meaning."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from ..documents.passages import Kind
from ..inference.embeddings import Embedder
from ..progress import Progress
from . import clean, meaning, passages, sieve
from .citations import Span
from .corpus import Corpus, File
from .intent import Intent
from .language import language_of
from .meaning import Meaning, Sentence
from .passages import Candidate
from .standing import Standing
from .terms import Terms, as_in_code
from .weights import Relevance
from .words import Words

_MOST_HITS = 1000
# An answer that is found by meaning alone is nearly always among this many. Code reads less like a question.
_SENTENCES, _LINES_OF_CODE = 25, 100
_SURE_PLACES = 3
_WORDS_OF_A_NAME = 2
_SAMPLED_PAGES, _SAMPLE = 8, 2000
_OWN_TEXT = 200  # A passage this long is not in two files by chance.

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Hit:
    candidate: Candidate
    score: float
    """1 for the best."""
    matching: list[Span]
    terms: frozenset[int]
    """Those of the question that its text has."""


@dataclass
class Retrieval:
    hits: list[Hit] = field(default_factory=list)
    """Best first."""
    sentences: list[Span] = field(default_factory=list)
    """Where the words match only weakly, the nearest in meaning."""
    matches: list[Span] = field(default_factory=list)
    """The lines that have about as much of the question as any."""
    copies: int = 0
    is_partial: bool = False
    """Only the likeliest pages were ranked."""
    is_listing: bool = False
    """The places where a name is used are wanted, and not the code around them."""
    is_by_name: bool = False
    """The question is about a name, and only what has that name is among the hits."""
    lacked_embedder: bool = False
    is_too_big_for_meaning: bool = False
    absent: list[str] = field(default_factory=list)
    """The question's names that no file has."""


def search(
    corpus: Corpus,
    kinds: dict[File, Kind],
    intent: Intent,
    subject: str,
    embedder: Callable[[], Embedder | None],
    progress: Progress,
) -> Retrieval:
    """`subject` is the part of the question whose words are looked for."""
    language = language_of(intent.text, _prose_sample(corpus, kinds))
    is_code = 3 * sum(file.lines for file in kinds if kinds[file] is Kind.CODE) > corpus.lines
    used = Terms(intent.what_is_used, language)
    is_listing = is_code and intent.about_uses and bool(used.names or 0 < len(used) <= _WORDS_OF_A_NAME)
    if not (terms := used if is_listing else Terms(as_in_code(subject) if is_code else subject, language)):
        return Retrieval()
    standing = cache(Standing(intent.text, among_code=is_code).of)
    pages = sieve.best_pages(corpus, terms.roots, [standing(page.file.name) for page in corpus.pages], progress)
    rest = [at for at in sorted({*range(len(corpus.pages))} - {*pages}) if kinds[corpus.pages[at].file] is Kind.LOG]
    stretches = chain(corpus.stretches(pages), sieve.other_messages(corpus, rest, progress))
    found = passages.candidates(stretches, kinds, progress)
    candidates, copied = _originals(found if intent.about_time else _without_repeats(found), standing)
    if not candidates:
        return Retrieval()
    words = Words(candidates, terms, progress, with_times=intent.about_time)
    retrieval = Retrieval(is_partial=len(pages) < len(corpus.pages))
    retrieval.absent = [
        name
        for name in sorted(terms.names)
        if not any(name in clean.folded(text) for page in corpus.pages for text in (page.file.name, page.text))
    ]
    factors = np.array([standing(each.file.name) for each in candidates])
    is_match = words.shares >= max(words.shares.max() * Relevance.MATCH, 1e-9)

    if is_listing and is_match.any():
        retrieval.is_listing = True
        scores = factors * is_match
    else:
        factors *= _definitions(candidates, terms, words)
        scores = words.scores
        if language.is_english and (loaded := embedder()):
            near = Meaning(loaded, intent.text, progress)
            most = _LINES_OF_CODE if is_code else _SENTENCES
            nearest = _nearest(near, candidates, factors, most) if words.shares.max() < Relevance.WEAK_WORDS else []
            retrieval.sentences = [each.span for each in nearest or ()]
            retrieval.is_too_big_for_meaning = nearest is None
            closeness = _closeness(near, candidates, scores * factors, nearest or [])
            scores = scores + closeness * (Relevance.MEANING_OF_CODE if is_code else Relevance.MEANING)
        else:
            retrieval.lacked_embedder = language.is_english
        scores = _with_neighbours(scores * factors, candidates)
        shares = words.shares * np.minimum(factors, 1)
        scores = _with_fullest(_with_fullest(scores, shares * words.has_unique), shares)
        if _is_about_a_name(candidates[best := int(scores.argmax())], words.shares[best], terms):
            retrieval.is_by_name, has_name = True, _with_name(candidates, terms)
            scores, is_match = scores * has_name, is_match & has_name
    retrieval.hits = [
        Hit(candidates[index], score, words.matching(index, candidates[index]), words.held[index])
        for index, score in _best(scores, candidates)
    ]
    for index in np.flatnonzero(is_match).tolist():
        retrieval.matches += words.matching(index, candidates[index])
        retrieval.copies += copied[candidates[index]]
    return retrieval


def _prose_sample(corpus: Corpus, kinds: dict[File, Kind]) -> str:
    pages = [page for page in corpus.pages if kinds[page.file] is Kind.PROSE]
    if 2 * len(pages) < len(corpus.pages):
        return ""
    return " ".join(page.text[:_SAMPLE] for page in pages[:: len(pages) // _SAMPLED_PAGES + 1])


def _without_repeats(found: Iterable[Candidate]) -> list[Candidate]:
    """A log's entry stands for its repeats, which would also make its words seem common."""
    first: dict[Hashable, Candidate] = {}
    for each in found:
        first.setdefault((each.file, clean.timeless(each.text).strip()) if each.kind is Kind.LOG else each, each)
    return list(first.values())


def _originals(
    found: Iterable[Candidate], standing: Callable[[str], float]
) -> tuple[list[Candidate], Counter[Candidate]]:
    """Without the passages that another file has too, and how many such copies each has."""
    first: dict[Hashable, Candidate] = {}
    kept, copies = [], Counter[Candidate]()
    stem = cache(lambda name: PurePath(name).name.partition(".")[0])
    for each in sorted(found, key=lambda each: (-standing(each.file.name), each.file.name.count("/"))):
        if (text := each.text).isspace():
            continue
        key = text, each.passage.title, len(text) >= _OWN_TEXT or stem(each.file.name)
        if each.kind is not Kind.LOG and (original := first.setdefault(key, each)).file is not each.file:
            copies[original] += 1
        else:
            kept.append(each)
    return kept, copies


def _definitions(candidates: list[Candidate], terms: Terms, words: Words) -> Scores:
    """A factor for each passage: more, the more of the question is in the name that it defines."""
    factors = np.ones(len(candidates))
    for index, each in enumerate(candidates):
        if (name := each.passage.defines) and (found := terms.found_in(name)[0]):
            is_named = name.lower() in terms.names
            factors[index] += Relevance.DEFINITION * (1 if is_named else words.share(frozenset(found)))
    return factors


def _is_about_a_name(best: Candidate, share: float, terms: Terms) -> bool:
    """Then what has only that name's parts is no answer. Prose, though, goes on about a thing without its name."""
    return best.kind is not Kind.PROSE and share >= Relevance.WEAK_WORDS and terms.is_named_in(_titled(best))


def _with_name(candidates: list[Candidate], terms: Terms) -> NDArray[np.bool_]:
    """Whether each passage has one of the question's names, or another piece of its function or record does."""
    wholes = np.cumsum([not each.passage.continues for each in candidates])
    return np.isin(wholes, wholes[[terms.is_named_in(_titled(each)) for each in candidates]])


def _titled(candidate: Candidate) -> str:
    return "\n".join([candidate.file.name, *candidate.passage.title, candidate.text])


def _nearest(near: Meaning, candidates: list[Candidate], factors: Scores, most: int) -> list[Sentence] | None:
    """The sentences that are worth showing, best first. None if there are too many to compare."""
    if (sentences := near.of_sentences(candidates)) is None:
        return None
    best = max((each.closeness for each in sentences), default=0)
    least = max(Relevance.UNRELATED, best * Relevance.WORTH_SHOWING)
    worthwhile = [each for each in sentences if each.closeness >= least]
    return sorted(worthwhile, key=lambda each: -each.closeness * factors[each.passage])[:most]


def _closeness(near: Meaning, candidates: list[Candidate], by_words: Scores, nearest: list[Sentence]) -> Scores:
    """Only the likeliest passages are embedded. The rest get nothing."""
    likeliest = [each.passage for each in nearest[: meaning.PASSAGES // 4]]
    if by_words.any():
        likeliest += np.argsort(-by_words, kind="stable").tolist()
    alike: dict[str, list[int]] = {}
    for index in likeliest[: _MOST_HITS * 10]:
        if (shape := candidates[index].shape) in alike or len(alike) < meaning.PASSAGES:
            alike.setdefault(shape, []).append(index)
    scores = np.zeros(len(candidates))
    closeness = near.of_passages([candidates[indices[0]] for indices in alike.values()])
    for indices, cosine in zip(alike.values(), closeness, strict=True):
        scores[indices] = max(0, cosine - Relevance.UNRELATED)
    return scores


def _with_neighbours(scores: Scores, candidates: list[Candidate]) -> Scores:
    """The pieces of one function, paragraph or record share in each other's scores."""
    is_joined = np.array([each.passage.continues for each in candidates[1:]], bool)
    before, after = np.append(0, scores[:-1] * is_joined), np.append(scores[1:] * is_joined, 0)
    gains: Scores = Relevance.NEIGHBOUR * np.maximum(0, np.maximum(before, after) - scores)
    return scores + gains


def _with_fullest(scores: Scores, shares: Scores) -> Scores:
    """Makes sure of a place for the passage with the greatest share, so that a rare word is not outvoted."""
    if shares.any():
        fullest = np.lexsort((scores, shares))[-1]
        sure = max(np.sort(scores)[-_SURE_PLACES:][0], scores.max() * Relevance.WORTH_SHOWING)
        scores[fullest] = max(scores[fullest], sure)
    return scores


def _best(scores: Scores, candidates: list[Candidate]) -> list[tuple[int, float]]:
    """Those that are not weak beside the best. Each counts for less, the more of its shape there are before it."""
    if not scores.any():
        return []
    scores = scores / scores.max()
    seen, ranked = Counter[str](), []
    for index in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= Relevance.WORTH_SHOWING)].tolist():
        ranked.append((scores[index] * Relevance.SAME_SHAPE ** seen[shape := candidates[index].shape], index))
        seen[shape] += 1
    return [(index, float(scores[index])) for _, index in sorted(ranked, key=lambda each: -each[0])[:_MOST_HITS]]
