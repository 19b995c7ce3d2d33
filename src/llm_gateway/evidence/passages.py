"""Grows the lines that have a question's words into scored passages."""

from collections.abc import Iterator

from .corpus import Corpus, Line
from .failures import blocks
from .failures.signs import sign_of
from .intent import Intent
from .oddities import odd_lines
from .search import DEFINITION, Hit
from .selection import Passage, grown, surroundings
from .weights import SIGNS, Weight

_GROWN = 400


def around(corpus: Corpus, intent: Intent, hits: list[Hit]) -> Iterator[Passage]:
    for rank, hit in enumerate(sorted(hits, key=lambda hit: -hit.score)):
        yield from (
            _grow(corpus, intent, hit) if rank < _GROWN else [Passage([hit.line], hit.score, hit.kind, hit.focus)]
        )


def overview(corpus: Corpus, score: float) -> Iterator[Passage]:
    """For a question whose words are not in the text: the odd lines of a log, the outline of anything else."""
    for position in odd_lines(corpus):
        yield Passage([corpus.line(position)], score * 0.9, "odd")
    step = max(1, corpus.positions // 3000)
    for index, line in enumerate(map(corpus.line, range(0, corpus.positions, step))):
        is_edge = line.number <= 3 or line.position >= line.file.end - 2
        if line.text and (is_edge or DEFINITION.match(line.text) or index % 25 == 0):
            yield Passage([line], score * (0.4 if is_edge else 0.35 if DEFINITION.match(line.text) else 0.25))


def _grow(corpus: Corpus, intent: Intent, hit: Hit) -> Iterator[Passage]:
    line = hit.line
    if intent.about_failure and SIGNS.get(sign_of(line.text), 0) >= Weight.TELLING:
        block = blocks.of_failure(corpus, line)
    else:
        block = [line, *(_body(corpus, line) if DEFINITION.match(line.text) else ())]
    yield (anchor := Passage(block[:1], hit.score, hit.kind, hit.focus if block[0] == line else None))
    yield from grown(anchor, block[1:])
    if line.file.name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        yield Passage([corpus.line(line.file.start)], hit.score, follows=anchor)
    else:
        yield from surroundings(anchor, blocks.neighbours(corpus, line))


def _body(corpus: Corpus, line: Line) -> list[Line]:
    """What is indented under a definition, or the paragraph under a heading."""
    is_heading = line.text.startswith("#") and not line.text.startswith("#define")
    lines: list[Line] = []
    for each in corpus.after(line, 40):
        if not each.text:
            if is_heading and lines:
                break
        elif (
            is_heading
            or blocks.indent(each.text) > blocks.indent(line.text)
            or each.text.lstrip().startswith((")", "{"))
        ):
            lines.append(each)
        else:
            break
    return lines
