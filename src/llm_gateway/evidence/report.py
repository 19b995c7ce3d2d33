"""An honest account of what was covered, and the input itself where it fits."""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from ..errors import FileRefusedError
from ..sizes import human
from . import clean
from .citations import Citations, Cited, Span
from .corpus import Corpus

_NAME_WIDTH = 60
# The 10:00:00 of a timestamp is not like a citation.
_LIKE_OUR_OWN = re.compile(r":\d+(?::(?!\d\d)|- )|^[ \t]*(?:\[Coverage|\[in |\[Nothing|\(occurs)", re.MULTILINE)


def whole(corpus: Corpus, limit: int) -> tuple[list[Cited], str] | None:
    """Every line, if that fits: numbered, or else as it is where none of it could pass for a citation."""
    if corpus.size > 4 * limit:
        return None
    citations = Citations()
    # The blank lines of extracted text are only where its markup was.
    with_text = ((file, number, raw) for file, number, raw in corpus.unbroken() if file.places is None or raw.strip())
    for _, lines in groupby(with_text, lambda line: line[0]):
        citations.add([Span(file, number, 0, raw) for file, number, raw in lines], sys.maxsize)
    cited = citations.evidence
    if citations.size <= limit:
        return cited, citations.text
    text = "\n".join(each.text for each in cited)
    is_plain = len(corpus.files) == 1 and not corpus.files[0].places and not _LIKE_OUR_OWN.search(text)
    return (cited, text) if is_plain and len(text) <= limit else None


def scanned(corpus: Corpus) -> str:
    files = f"{len(corpus.files):,} files" if len(corpus.files) != 1 else "1 file"
    lines = f"{corpus.lines:,} lines" if corpus.lines != 1 else "1 line"
    return f"scanned {files}, {lines}, {human(corpus.size)}"


def unread(corpus: Corpus, room: int) -> str:
    """The parts of documents that have no text, such as scanned pages."""
    if not corpus.notes:
        return ""
    more = f" (and {len(corpus.notes) - 1} more like it)" if corpus.notes[1:] else ""
    return f"; {clean.excerpt(clean.one_line(corpus.notes[0]).rstrip('.'), room - len(more), None)}{more}"


def skipped(refusals: Sequence[FileRefusedError], room: int) -> str:
    """Every reason with its count, and as many names as there is room for."""
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for refusal in refusals:
        by_reason[refusal.reason].append(clean.shortened(refusal.name, _NAME_WIDTH))

    def listing(most: int) -> str:
        def names(all_names: list[str]) -> str:
            more = len(all_names) - most
            return ", ".join(all_names[:most]) + (f" and {more} more" if more > 0 else "") if most else str(more)

        return "".join(f"; skipped {names(each)} ({reason})" for reason, each in by_reason.items())

    return next((text for most in (8, 3, 1, 0) if len(text := listing(most)) <= room), f"; skipped {len(refusals)}")
