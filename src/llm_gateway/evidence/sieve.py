"""Chooses the pages worth splitting and ranking, when there are too many. It looks at every line, but only quickly."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..progress import Progress
from . import clean
from .corpus import Corpus
from .oddities import odd_lines

RANKED_CHARS = 4_000_000

_ODD_PAGES = 20


def best_pages(corpus: Corpus, roots: Sequence[str], standing: Sequence[float], progress: Progress) -> list[int]:
    """Those whose best lines have the rarest of the `roots`, and those with a line unlike the rest. In order."""
    if corpus.size <= RANKED_CHARS:
        return list(range(len(corpus.pages)))
    sizes, mixes = [], []
    lines_with = [0] * len(roots)
    for index, page in enumerate(corpus.pages):
        progress.count("scanning", index, len(corpus.pages))
        sizes.append(len(text := clean.folded(page.text)))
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

    chosen = set(list(dict.fromkeys(map(corpus.page_of, odd_lines(corpus))))[:_ODD_PAGES])
    size = 0
    for index in sorted(range(len(sizes)), key=lambda index: (-worth(index), min(index, len(sizes) - 1 - index))):
        if (size := size + sizes[index]) > RANKED_CHARS:
            break
        chosen.add(index)
    return sorted(chosen)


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
