"""A document's headings, or else how its parts begin."""

from collections import Counter
from collections.abc import Iterator

from ...documents.passages import headings
from ...sizes import counted
from ..clean import shortened
from .outline import MOST_ITEMS, Item, Outline
from .subject import Subject

_OPENING = 160
_LONGEST_PARAGRAPH = 30
_SAMPLED = 512


def outline(subject: Subject) -> Outline:
    found = headings(subject.text(), subject.file.text_name)
    if len(found) < 2:
        return openings(subject)
    outermost = sorted(sorted(found, key=lambda heading: heading.level)[:MOST_ITEMS], key=lambda heading: heading.line)
    items = [
        Item(f"{subject.place(each.line)}: {'#' * each.level} {each.text}", each.level + _spread(index), "heading")
        for index, each in enumerate(outermost)
    ]
    summary = f"{counted(subject.file.lines, 'line')}, {counted(len(found), 'heading')}"
    return Outline(summary, items, Counter(heading=len(found)))


def openings(subject: Subject) -> Outline:
    """For a file with no structure that we know: the first lines of its paragraphs."""
    gap = subject.file.lines // _SAMPLED
    items = [
        Item(f"{subject.place(number)}: {shortened(line.strip(), _OPENING)}", _spread(index), "line")
        for index, (number, line) in enumerate(_first_lines(subject, gap))
    ]
    return Outline(
        f"{counted(subject.file.lines, 'line')}, a sample", items, Counter(line=subject.file.lines), is_sample=True
    )


def _first_lines(subject: Subject, gap: int) -> Iterator[tuple[int, str]]:
    last, follows_blank = -gap, True
    for number, line in subject.lines():
        is_blank = not any(map(str.isalnum, line))
        if not is_blank and number > last + gap and (follows_blank or number > last + gap + _LONGEST_PARAGRAPH):
            last = number
            yield number, line
        follows_blank = is_blank


def _spread(index: int) -> float:
    """Below 1, and such that the lowest few lie evenly over the whole (van der Corput's sequence)."""
    return int(f"{index:016b}"[::-1], 2) / 2**16
