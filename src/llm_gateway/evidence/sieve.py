"""Chooses the pages worth splitting and ranking, when there are too many. It looks at every line, but only quickly."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..progress import Progress
from . import clean
from .corpus import Content, Corpus, File

RANKED_CHARS = 4_000_000

_LINE_CHARS = 40  # A shorter line takes as long to rank.
_MOST_SHAPES = 5000


def best_pages(corpus: Corpus, roots: Sequence[str], standing: Sequence[float], progress: Progress) -> list[int]:
    """Those whose best lines have the rarest of the `roots`, in order."""
    if max(corpus.size, corpus.positions * _LINE_CHARS) <= RANKED_CHARS:
        return list(range(len(corpus.pages)))
    sizes, mixes = [], []
    lines_with = [0] * len(roots)
    for index, page in enumerate(corpus.pages):
        progress.count("scanning", index, len(corpus.pages))
        text = clean.folded(page.text)
        sizes.append(max(len(text), text.count("\n") * _LINE_CHARS))
        mixes.append(mix := _mixes(text, roots))
        for mask, count in mix.items():
            for term in _bits(mask):
                lines_with[term] += count
    rarity = [math.log(corpus.positions / (count + 0.5) + 1) for count in lines_with]

    def worth(index: int) -> float:
        """A passage may have its words on several lines, so the page's words count too."""
        of_lines = [set(_bits(mask)) for mask in mixes[index]] or [set()]
        best_line = max(sum(rarity[term] for term in terms) for terms in of_lines)
        return standing[index] * (best_line + sum(rarity[term] for term in set().union(*of_lines)))

    chosen: list[int] = []
    size = 0
    for index in sorted(range(len(sizes)), key=lambda index: (-worth(index), min(index, len(sizes) - 1 - index))):
        if (size := size + sizes[index]) > RANKED_CHARS and chosen:
            break
        chosen.append(index)
    return sorted(chosen)


def other_messages(corpus: Corpus, pages: Iterable[int], progress: Progress) -> Iterator[tuple[File, Content]]:
    """One line of each shape in those pages of logs, so that a rare message is ranked whatever its words."""
    seen: set[str] = set()
    for index in pages:
        progress.count("scanning", index, len(corpus.pages))
        page = corpus.pages[index]
        shapes = clean.shape(page.text).split("\n")
        for shape in sorted(set(shapes) - seen, key=shapes.index):
            line = corpus.line(page.start + shapes.index(shape))
            yield page.file, Content([line.number], line.raw)
        seen.update(shapes)
        if len(seen) > _MOST_SHAPES:
            return


def _mixes(text: str, roots: Sequence[str]) -> Counter[int]:
    """How many lines have each set of roots, given as a bit for each."""
    lines = text.split("\n")
    masks: defaultdict[int, int] = defaultdict(int)
    for term, root in enumerate(roots):
        for row in [row for row, line in enumerate(lines) if root in line] if root in text else ():
            masks[row] |= 1 << term
    return Counter(masks.values())


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
