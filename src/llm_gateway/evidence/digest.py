"""What is worth reading of a command's output."""

import io
from dataclasses import dataclass
from typing import IO

from ..progress import Progress
from . import finding, report
from .corpus import Corpus
from .intent import Intent


@dataclass(frozen=True)
class Digest:
    text: str
    lines: int
    """In the whole output."""
    shown: int


def digest(output: IO[bytes], *, failed: bool, max_chars: int) -> Digest:
    """Takes a seekable file with any content, and leaves it open."""
    output.seek(0)
    text = io.TextIOWrapper(output, "utf-8", "replace", "\n")
    try:
        (corpus := Corpus()).add("", text, Progress())
    finally:
        text.detach()
    found = finding.find(corpus, Intent.parse("Why did it fail?"), max_chars, Progress())
    cited = report.ranked(corpus, found, max_chars if failed else max_chars // 3).in_file_order()
    return Digest("\n".join(str(each)[1:] for each in cited), corpus.lines, len({each.line for each in cited}))
