"""The text of a web page, on the lines where the file has it. A template is source code, and is left as it is."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import PurePath
from typing import IO

from ...errors import TooLargeError
from ...files.masking import MASK
from ...files.masking.cells import Hide
from ...sizes import human
from ..text import as_text
from .extracted import Extracted, heading, too_large, verbatim
from .html_tables import OpenTables

MAX_BYTES = 100_000_000

_SOURCE_SUFFIX = re.compile(
    r"\.(php|phtml|vue|svelte|astro|erb|ejs|hbs|j2|jinja2?|njk|twig|liquid|jsp|cshtml|gohtml|tmpl|tpl|in|md)"
)
_PLACEHOLDER = re.compile(r"\{[{%]|<%|<\?(?:php|=)|\s(?:th:\w+|\*ng\w+|v-(?:if|for|model))=")
_CHARS_PER_PLACEHOLDER = 2000  # A saved page may have a stray one.
_MOST_JOINED_CHARS = 200
_PROGRAM_CHARS = 2000
_HEADINGS = {"title": 1} | {f"h{level}": level for level in range(1, 7)}
_UNSEEN = ("script", "style", "svg")
_CODE = ("pre", "code", "tt", "samp", "kbd", "textarea")
_BLOCK = re.compile(
    "p|div|h[1-6]|title|[oud]l|li|d[td]|table|tr|caption|pre|blockquote|[bh]r|section|article|main|nav|aside|header"
    "|footer|figure|figcaption|address|form|fieldset|legend|option|details|summary|body"
)


@dataclass
class _Line:
    number: int
    level: int
    is_preformatted: bool
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        text = "".join(self.pieces)
        if self.level:
            return heading(self.level, text.rstrip().removesuffix("¶"))
        return verbatim(text.rstrip() if self.is_preformatted else " ".join(text.split()))


def read(file: IO[bytes], name: str, hide: Hide) -> Extracted | None:
    if _SOURCE_SUFFIX.fullmatch(PurePath(name.lower().removesuffix(".gz")).suffix):
        return None
    try:
        with as_text(file, name, MAX_BYTES, newline="\n", errors="replace") as decoded:
            source = decoded.read()
    except TooLargeError:
        raise too_large(name, f"{human(MAX_BYTES)} of HTML") from None
    page = _Parser(source, hide)
    if not (page.is_whole and page.has_tags and page.lines) or page.placeholders * _CHARS_PER_PLACEHOLDER > len(source):
        return None
    is_program = page.script_chars > max(len(source) / 2, _PROGRAM_CHARS)
    notes = [f"{name} is mostly scripts, which were not read. Search them with grep."] if is_program else []
    texts = defaultdict(list)
    for line in page.lines:
        texts[line.number].append(line.text)
    # Paragraphs may share a line, as all do in a minified page. A carriage return parts them and adds no line.
    return Extracted("".join("\r".join(texts.get(n, ())) + "\n" for n in range(1, max(texts) + 1)), notes=notes)


def text_of(source: str) -> str:
    return "\n".join(line.text for line in _Parser(source, lambda _: MASK).lines)


class _Parser(HTMLParser):
    """The standard library's, because the faster ones don't tell on which line a text is."""

    def __init__(self, source: str, hide: Hide) -> None:
        super().__init__()
        source = source.replace("\r\n", "\n").replace("\r", " " if "\n" in source else "\n")
        self.lines: list[_Line] = []
        self.placeholders = self.script_chars = 0
        self.has_tags = False
        self._open = dict.fromkeys((*_UNSEEN, *_CODE, "tr"), 0)
        self._line: _Line | None = None
        self._level = self._chars = 0
        self._prefix = ""
        self._tables = OpenTables(hide)
        try:
            # Not close(), which takes quadratic time over what is left after an unclosed tag.
            self.feed(source + "\n")
        except AssertionError:  # How it rejects an unknown <![…]>.
            self.is_whole = False
        else:
            number, column = self.getpos()
            rest = (source + "\n").split("\n", number - 1)[-1][column:]
            # A download that broke off in a tag or a script has lost no text to it.
            self.is_whole = not self._open["svg"] and (">" not in rest or self._open["script"] > 0)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.has_tags = True
        self.placeholders += bool(attrs and _PLACEHOLDER.search(self.get_starttag_text() or ""))
        self._pass(tag, 1)
        self._tables.start(tag)
        if tag in _HEADINGS and not self._open["svg"]:
            self._level = _HEADINGS[tag]
        elif tag == "li":
            self._prefix = "- "
        elif tag in ("td", "th") and self._line:
            self._line.pieces.append(" | ")
        elif tag == "img" and not self._level and (description := dict(attrs).get("alt")):
            self.handle_data(f" {' '.join(description.split())} ")

    def handle_endtag(self, tag: str) -> None:
        self._pass(tag, -1)
        self._tables.end(tag)

    def handle_pi(self, data: str) -> None:
        self.placeholders += data.startswith(("php", "="))

    def handle_data(self, data: str) -> None:
        if any(map(self._open.get, _UNSEEN)):
            self.script_chars += len(data) if self._open["script"] else 0
            return
        if not any(map(self._open.get, _CODE)):
            self.placeholders += len(_PLACEHOLDER.findall(data))
        is_preformatted = bool(self._open["pre"])
        for index, piece in enumerate(map(self._tables.shown, data.split("\n"))):
            if index and not self._holds_together():
                self._line = None
            if self._line:
                self._line.pieces.append(f" {piece}" if index else piece)
            elif piece.strip() or (is_preformatted and piece):
                pieces = [piece] if self._level else [self._prefix, piece]
                self._line = _Line(self.getpos()[0] + index, self._level, is_preformatted, pieces)
                self.lines.append(self._line)
                self._prefix, self._chars = "", 0
            self._chars += len(piece.strip())
            if self._chars > _MOST_JOINED_CHARS:  # Prose or a whole page was laid out in this row.
                self._open["tr"] = 0

    def _holds_together(self) -> bool:
        """A heading stays on one line, and so does a table's row."""
        return bool(self._level or self._open["tr"]) and not self._open["pre"] and self._chars < _MOST_JOINED_CHARS

    def _pass(self, tag: str, step: int) -> None:
        if tag in self._open:
            self._open[tag] = max(0, self._open[tag] + step)
        if not _BLOCK.fullmatch(tag) or self._open["svg"]:
            return
        if tag == "table" or tag in _HEADINGS:
            self._open["tr"] = 0
        elif tag in ("p", "div", "br") and self._holds_together():
            self.handle_data(" ")
            return
        self._line, self._level = None, 0
