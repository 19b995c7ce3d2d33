"""Grows hits into scored passages: the units in which evidence is chosen."""

import bisect
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile

from . import blocks, clean
from .corpus import Corpus, File, Line
from .failure import CLEAN_UP, PASSED, Beside, Sign
from .intent import Intent
from .search import DEFINITION, Hit

_GROWN = 400
_HEAD_LINES = 3
_TAIL_LINES = 14
_TAIL_REACH = 2000
_CASCADE_GAP = 150
_ASIDE = 0.5
_NAMED_TESTS, _MENTIONS = 5, 8
_NAME = re.compile(r"(?<![\w/-])(?=[^\W_]*(?:_|[a-z][A-Z]))\w{6,}+(?:/\w+)*+(?!\.\w|::)")
_STEP = re.compile(r"##\[group\]Run |##\[section\]Starting|Step \d+/\d+ :")
_COMMAND = re.compile(r"[$+] [\w./]")
_STEP_DETAIL = re.compile(r"shell: |env:|with:|##\[")
_MOST_SHAPES = 20_000


@dataclass(frozen=True, eq=False)
class Passage:
    lines: Sequence[Line]
    """The first is what it is about."""
    score: float
    kind: object = None
    focus: int | None = None
    family: str = ""
    follows: "Passage | None" = None
    """It is worth showing only once that one is."""
    is_block: bool = False
    is_lead_up: bool = False
    """It matters for where it stands, even if its words have all been seen."""
    is_aside: bool = False
    """It is probably not part of the failure, so a few of its kind are enough."""


def around(corpus: Corpus, intent: Intent, hits: list[Hit]) -> Iterator[Passage]:
    ends = _ends(corpus, hits) if intent.about_failure else {}
    steps = {end: _last_before(corpus, corpus.line(end), _STEP) for positions in ends.values() for end in positions}
    bearings = [_bearing(hit, ends, steps) for hit in hits]
    scores = [hit.term_score + (hit.sign or 0) * bearing for hit, bearing in zip(hits, bearings, strict=True)]
    for first, last in _cascades(hits):
        # The first error of a cascade is its likeliest cause, and the last shows how near the end it reached.
        scores[first] = max(scores[first], scores[last]) * 1.2
    scored = sorted(zip(scores, bearings, hits, strict=True), key=lambda each: -each[0])
    for rank, (score, bearing, hit) in enumerate(scored):
        if bearing <= _ASIDE and not hit.term_score:
            yield from _aside(corpus, hit, score)
        else:
            yield from _grow(corpus, hit, score) if rank < _GROWN or hit.sign else [_alone(hit, score)]
    for score, _, hit in [each for each in scored if each[2].sign is Sign.TEST][:_NAMED_TESTS]:
        yield from _output_of(corpus, hit.line, score)
    weight = 1.0 if len(ends) == 1 else 0.7
    for position, step in steps.items():
        end = corpus.line(position)
        yield from _last_words(corpus, end, weight)
        if command := step or _last_before(corpus, end, _COMMAND):
            yield from _script(corpus, command, weight)


def overview(corpus: Corpus, score: float) -> Iterator[Passage]:
    """For a question whose words are not in the text: the odd lines of a log, the outline of anything else."""
    for position in _odd_lines(corpus):
        yield Passage([corpus.line(position)], score * 0.9, "odd")
    step = max(1, corpus.positions // 3000)
    for index, line in enumerate(map(corpus.line, range(0, corpus.positions, step))):
        is_edge = line.number <= 3 or line.position >= line.file.end - 2
        if line.text and (is_edge or DEFINITION.match(line.text) or index % 25 == 0):
            yield Passage([line], score * (0.4 if is_edge else 0.35 if DEFINITION.match(line.text) else 0.25))


def _bearing(hit: Hit, ends: dict[File, list[int]], steps: dict[int, Line | None]) -> float:
    """How likely a sign is to be part of the failure, going by where it stands."""
    if hit.sign in (None, Sign.JOB, Sign.END):
        return 1
    # What made a step fail comes before its end, and mostly just before. What comes after is clean-up.
    positions = ends.get(hit.line.file, [hit.line.file.end])
    index = bisect.bisect_left(positions, hit.line.position)
    if index == len(positions):
        return 0.35
    nearness = 0.6 + 0.4 * math.exp((hit.line.position - positions[index]) / 300)
    step = steps.get(positions[index])
    is_in_earlier_step = step is not None and hit.line.position < step.position
    if hit.beside is Beside.FAILED_TEST:  # A later step may be the one that reports it.
        return 0.7 if is_in_earlier_step else max(nearness, 0.9)
    return nearness * (0.7 if is_in_earlier_step else 1) * (_ASIDE if hit.beside is Beside.PASSED_TESTS else 1)


def _cascades(hits: list[Hit]) -> Iterator[tuple[int, int]]:
    """The first and the last of each run of like signs, as indexes."""
    runs: dict[tuple[File, Sign, Beside], list[int]] = {}
    for index, hit in enumerate(hits):
        if hit.sign and Sign.TROUBLE <= hit.sign < Sign.END:
            run = runs.setdefault((hit.line.file, hit.sign, hit.beside), [])
            if run and hit.line.position - hits[run[-1]].line.position > _CASCADE_GAP:
                yield from [(run[0], run[-1])] * (len(run) > 2)
                run.clear()
            run.append(index)
    yield from ((run[0], run[-1]) for run in runs.values() if len(run) > 2)


def _ends(corpus: Corpus, hits: list[Hit]) -> dict[File, list[int]]:
    """Where steps failed. In a log that doesn't say, that is its last line."""
    marked: defaultdict[File, list[Hit]] = defaultdict(list)
    for hit in hits:
        if hit.sign is Sign.END:
            marked[hit.line.file].append(hit)
    ends = {}
    for file, found in marked.items():
        exits = [hit.line.position for hit in found if "exit code" in hit.line.text]
        clean_ups = [hit.line.position for hit in found if CLEAN_UP.match(hit.line.text)]
        ends[file] = clean_ups[:1] or sorted({*exits[:3], *exits[-1:], found[-1].line.position})
    if len(corpus.files) <= 3:
        ends |= {file: [file.end - 1] for file in corpus.files if file not in ends and file.lines}
    return ends


def _alone(hit: Hit, score: float) -> Passage:
    return Passage([hit.line], score, hit.kind, hit.focus, hit.family)


def _aside(corpus: Corpus, hit: Hit, score: float) -> Iterator[Passage]:
    yield (anchor := replace(_alone(hit, score), kind="aside", is_aside=True))
    if hit.sign and hit.sign >= Sign.TROUBLE and (head := blocks.of_failure(corpus, hit.line)[: 1 + _HEAD_LINES])[1:]:
        yield Passage(head, score * 0.75, "aside", follows=anchor, is_aside=True)


def _grow(corpus: Corpus, hit: Hit, score: float) -> Iterator[Passage]:
    line = hit.line
    if hit.sign and hit.sign >= Sign.TROUBLE:
        block = blocks.of_failure(corpus, line)
    else:
        block = [line, *(blocks.body(corpus, line) if DEFINITION.match(line.text) else ())]
    yield (anchor := Passage(block[:1], score, hit.kind, hit.focus if block[0] == line else None, hit.family))
    if len(block) > 1:
        yield Passage(block[1 : 1 + _HEAD_LINES], score * 0.75, "head", follows=anchor)
        yield Passage(block[1:], score * 0.75, "block", follows=anchor, is_block=True)
    if hit.term_score and line.file.name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        yield Passage([corpus.line(line.file.start)], score, follows=anchor)
        return
    if not hit.term_score and hit.sign in (Sign.END, Sign.JOB, Sign.MENTION, Sign.WARNING):
        return
    for neighbours in (corpus.after(line, 3), corpus.before(line, 3)):
        for distance, each in enumerate(islice((each for each in takewhile(_is_in_step, neighbours) if each.text), 2)):
            yield Passage([each], score * 0.45 * 0.6**distance, "context", follows=anchor)


def _is_in_step(line: Line) -> bool:
    return not line.text.startswith("##[") and not PASSED.search(line.text)


def _output_of(corpus: Corpus, verdict: Line, score: float) -> Iterator[Passage]:
    """What a failed test printed may be far from its verdict, but it comes under the test's name."""
    if not (names := _NAME.findall(verdict.text)):
        return
    mentions = list(islice(_mentions(corpus, verdict, names[-1]), _MENTIONS + 1))
    for line in mentions if len(mentions) <= _MENTIONS else ():
        if line != verdict and (block := blocks.of_failure(corpus, line))[1:]:
            yield (anchor := Passage([line], score * 0.7, "output"))
            yield Passage(block[1:], score * 0.7, "block", follows=anchor, is_block=True)


def _mentions(corpus: Corpus, near: Line, name: str) -> Iterator[Line]:
    encoded, whole_word = name.encode(), re.compile(rf"{re.escape(name)}\b")
    for page in corpus.pages:
        if page.file is near.file and encoded in page.data:
            lines = page.text.split("\n")
            yield from (corpus.line(page.start + index) for index, text in enumerate(lines) if whole_word.search(text))


def _last_words(corpus: Corpus, end: Line, weight: float) -> Iterator[Passage]:
    """They matter even when they have no sign of failure. A step that hangs repeats itself, and that counts once."""
    shapes = {""}
    for line in chain([end], corpus.before(end, _TAIL_REACH)):
        if line.text.startswith("##[endgroup]") or len(shapes) > _TAIL_LINES:
            break
        if (shape := clean.shape(line.text)) not in shapes:
            yield Passage([line], weight * 6.5 * 0.93 ** (len(shapes) - 1), is_lead_up=True)
            shapes.add(shape)


def _script(corpus: Corpus, command: Line, weight: float) -> Iterator[Passage]:
    yield Passage([command], weight * 6.5, is_lead_up=True)
    for distance, line in enumerate(corpus.after(command, 12 if _STEP.match(command.text) else 0)):
        if _STEP_DETAIL.match(line.text):
            break
        if line.text:
            yield Passage([line], weight * 4.5 * 0.93**distance, is_lead_up=True)


def _last_before(corpus: Corpus, end: Line, pattern: re.Pattern[str]) -> Line | None:
    pages = [page for page in corpus.pages if page.file is end.file and page.start <= end.position]
    for page in reversed(pages[-100:]):
        if pattern.search(text := page.text):
            lines = clean.bare(text).split("\n")[: end.position - page.start]
            if (index := max((i for i, line in enumerate(lines) if pattern.match(line)), default=None)) is not None:
                return corpus.line(page.start + index)
    return None


def _odd_lines(corpus: Corpus) -> list[int]:
    """Lines of a shape that is rare, in a text that mostly repeats itself."""
    counts: Counter[str] = Counter()
    where: dict[str, int] = {}
    for page in corpus.pages:
        shapes = clean.shape(page.text).split("\n")
        counts.update(shapes)
        where.update(zip(shapes, range(page.start, page.start + len(shapes)), strict=True))
        if len(counts) > min(_MOST_SHAPES, corpus.positions // 5):
            return []
    return [
        where[shape] for shape in sorted(counts, key=counts.__getitem__)[:100] if counts[shape] <= 3 and shape.strip()
    ]
