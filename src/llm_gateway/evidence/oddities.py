"""The lines that stand out in a text that mostly repeats itself."""

from collections import Counter

from . import clean
from .corpus import Corpus

_MOST_SHAPES = 20_000
_LINES_PER_SHAPE = 5  # With fewer, the text does not repeat itself, and no line stands out.
_RARE = 3
_MOST_LINES = 100


def odd_lines(corpus: Corpus) -> list[int]:
    """The positions of lines whose shape is rare, rarest first."""
    counts: Counter[str] = Counter()
    where: dict[str, int] = {}
    for page in corpus.pages:
        shapes = clean.shape(page.text).split("\n")
        counts.update(shapes)
        where.update(zip(shapes, range(page.start, page.start + len(shapes)), strict=True))
        if len(counts) > min(_MOST_SHAPES, corpus.positions // _LINES_PER_SHAPE):
            return []
    rarest = sorted(counts, key=counts.__getitem__)[:_MOST_LINES]
    return [where[shape] for shape in rarest if counts[shape] <= _RARE and shape.strip()]
