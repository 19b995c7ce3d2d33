"""The lines that stand out in a text that mostly repeats itself."""

from collections import Counter

from . import clean
from .corpus import Corpus

_MOST_SHAPES = 20_000


def odd_lines(corpus: Corpus) -> list[int]:
    """The positions of lines whose shape is rare, rarest first."""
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
