"""What every format becomes."""

import re
from dataclasses import dataclass, field

from ...errors import FileRefusedError

MAX_CHARS = 100_000_000

_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe]")
_LIKE_MARKDOWN = re.compile(r"^(?= {0,3}(?:#+\s|```|~~~))", re.MULTILINE)


@dataclass(frozen=True)
class Extracted:
    text: str
    """Like Markdown, with the document's headings. A carriage return parts paragraphs that share a line."""
    places: list[tuple[int, str]] = field(default_factory=list)
    """In order, the first line of each place, from 1, and its label: "page 2". Empty if the lines are the file's."""
    notes: list[str] = field(default_factory=list)
    """What was not read, in sentences that name the file."""


class Transcript:
    """Collects a document's text, place by place."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._pieces: list[str] = []
        self._places: list[tuple[int, str]] = []
        self._lines = self._chars = 0

    def add(self, place: str, text: str, *, is_apart: bool = True) -> None:
        """`is_apart` puts an empty line before it."""
        text = _UNPRINTABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).strip("\n").rstrip()
        if not text:
            return
        self._chars += len(text)
        if self._chars > MAX_CHARS:
            raise too_large(self._name, f"{MAX_CHARS:,} characters of text")
        gap = is_apart and bool(self._pieces)
        if not self._places or self._places[-1][1] != place:
            self._places.append((self._lines + gap + 1, place))
        self._pieces.append("\n" * gap + text + "\n")
        self._lines += gap + text.count("\n") + 1

    def finish(self, *notes: str) -> Extracted:
        return Extracted("".join(self._pieces), self._places, list(notes))


def heading(level: int, title: str) -> str:
    return f"{'#' * min(level, 6)} {' '.join(title.split())}" if title.strip() else ""


def verbatim(text: str) -> str:
    """Indents the lines, such as a shell's comments, that would pass for a heading or a fence."""
    return _LIKE_MARKDOWN.sub("    ", text)


def damaged(name: str, kind: str) -> FileRefusedError:
    return FileRefusedError(name, f"a damaged {kind}", "Get a new copy, or open it and save it again.")


def encrypted(name: str) -> FileRefusedError:
    return FileRefusedError(name, "encrypted", "Open it with its password, and save a copy without one.")


def too_large(name: str, limit: str) -> FileRefusedError:
    return FileRefusedError(name, "too large", f"It has over {limit}, the limit. Split it.")
