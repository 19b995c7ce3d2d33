"""PDF, page by page."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median_low
from typing import IO

from ...errors import FileRefusedError
from ...sizes import human
from .extracted import MAX_CHARS, Extracted, Transcript, damaged, encrypted, heading, too_large, verbatim

MAX_PAGES = 20_000
MAX_MEMORY = 1_000_000_000
MAX_SECONDS = 120

_HEADING_SIZE = 1.15  # Times the size of the body's type.
_HEADING_CHARS = 120
_PARAGRAPH_GAP = 1.2  # Times the usual step from line to line.
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_OCR = "Add the text with an OCR program, such as `ocrmypdf`."


@dataclass
class _Page:
    lines: list[tuple[str, float, float]] = field(default_factory=list)
    """Text, size of type, and height on the page."""
    bookmarks: list[tuple[int, str]] = field(default_factory=list)
    is_picture: bool = False
    is_damaged: bool = False


def read(file: IO[bytes], name: str) -> Extracted:
    pages = _pages(file, name)
    pictures = [number for number, page in enumerate(pages, 1) if page.is_picture]
    broken = [number for number, page in enumerate(pages, 1) if page.is_damaged]
    if not any(page.lines and not page.is_picture for page in pages):
        # A stamp is the same on every page. The titles of slides are not.
        if pictures and len({_letters(text) for page in pages for text, _, _ in page.lines} - {""}) <= 1:
            raise FileRefusedError(name, "a scanned PDF", f"Its pages are pictures. {_OCR}")
        if broken:
            raise damaged(name, "PDF")
        if not pictures:
            raise FileRefusedError(name, "a PDF with no text", "Its pages are blank or damaged. Get a new copy.")
    levels = {} if any(page.bookmarks for page in pages) else _levels_by_size(pages)
    transcript = Transcript(name)
    for number, page in enumerate(pages, 1):
        transcript.add(f"page {number}", "\n".join(_lines(page, levels)).translate(_LIGATURES))
    notes = [f"In {name}, the scan or picture on {_listed(pictures)} was not read. {_OCR}"] if pictures else []
    notes += [f"In {name}, {_listed(broken)} could not be read: the file is damaged."] if broken else []
    return transcript.finish(*notes)


def _pages(file: IO[bytes], name: str) -> list[_Page]:
    program = Path(__file__).with_name("pdfium.py")
    command = [sys.executable, "-P", str(program), *map(str, (MAX_PAGES, MAX_CHARS, MAX_MEMORY, MAX_SECONDS))]
    done = subprocess.run(command, input=file.read(), capture_output=True, check=False)
    if done.returncode < 0:
        advice = f"It is damaged, or needs over {human(MAX_MEMORY)} of memory or {MAX_SECONDS} s, the limits. Split it."
        raise FileRefusedError(name, "a PDF that cannot be unpacked", advice)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise FileRefusedError(name, "unreadable", f"PDFium failed: {cause}")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    match records[-1].get("refusal") if records else "damaged":
        case "encrypted":
            raise encrypted(name)
        case "pages":
            raise too_large(name, f"{MAX_PAGES:,} pages")
        case "text":
            raise too_large(name, f"{MAX_CHARS:,} characters of text")
        case "damaged":
            raise damaged(name, "PDF")
    return [_Page(**record) for record in records]


def _levels_by_size(pages: list[_Page]) -> dict[float, int]:
    chars: Counter[float] = Counter()
    for page in pages:
        for text, size, _ in page.lines:
            chars[size] += len(text)
    body = chars.most_common(1)[0][0]
    larger = sorted((size for size in chars if size > body * _HEADING_SIZE), reverse=True)
    return {size: level for level, size in enumerate(larger, 1)}


def _lines(page: _Page, levels: dict[float, int]) -> Iterator[str]:
    steps = [above[2] - below[2] for above, below in pairwise(page.lines)]
    usual = median_low([step for step in steps if step > 0] or [0])
    bookmarked = {_letters(title): level for level, title in page.bookmarks}
    for (text, size, _), step in zip(page.lines, [0, *steps], strict=False):
        letters = _letters(text) if len(text) < _HEADING_CHARS and (bookmarked or size in levels) else ""
        if letters and (level := bookmarked.pop(letters, 0) or levels.get(size)):
            yield "\n" + heading(level, text)
        else:
            yield "\n" * (step > min(usual, 1.5 * size) * _PARAGRAPH_GAP) + verbatim(text.rstrip())


def _letters(text: str) -> str:
    """A bookmark often lacks its heading's number."""
    return re.sub(r"[\W\d]", "", text.casefold())


def _listed(pages: list[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    shown = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs[:10])
    more = sum(map(len, runs[10:]))
    return f"page{'s' * (len(pages) > 1)} {shown}" + (f" and {more} more" if more else "")
