"""The headings and fenced code of a document."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from .passage import Heading
from .tiling import line_starts

Fence = tuple[int, int]

_MARKDOWN = {"md", "markdown", "mdx", "qmd", "rmd", "ipynb"}
_FENCE = re.compile(r"\n[ \t]*+(`{3,}+|~{3,}+)([^`\n]*+)(?!`)")
_FRONT_MATTER = re.compile(r"---\r?\n\w[\w-]*:(?s:.{0,4000}?)\n---\r?\n")

_HASHES = r" {0,3}(?P<marks>#{1,6})[ \t]++(?P<text>\S.{0,300}+)$"  # "## Install"
_WIKI = r" ?(?P<marks>=(?: ?=){0,5}+) ?(?P<text>[^=\s].{0,200}?) ?(?:= ?){1,6}\r?$"  # "== History =="
_MARKED = {
    "adoc": [r"(?P<marks>={1,6}) (?P<text>\S.{0,300}+)$"],
    "org": [r"(?P<marks>\*{1,6}) (?P<text>\S.{0,300}+)$"],
    "tex": [r"\\(?:chapter|(?P<marks>(?:sub){0,2}s)ection)\*?\{(?P<text>.{1,300})\}"],
    "rst": [],
}
_UNDERLINE = re.compile(r"""\n([-=~^"'*+#`])\1{2,}+[ \t\r]*$""", re.MULTILINE)
# Plain text has only its habits: a line that stands alone, and is numbered or in capitals.
_STANDS_ALONE = re.compile(
    r"\n\r?\n[ \t]*+(?P<text>(?:(?P<number>\d\d?(?:\.\d\d?){0,4})\.?|(?:Chapter|Section|Article|Part) [\dIVX]+[.:]?)"
    r" ++[A-Z][^\n.]{1,70}|[A-Z][A-Z\d ,&'/-]{3,70})(?<![,;:])(?=\r?\n\r?\n)"
)


def fences(text: str, extension: str) -> list[Fence]:
    found: list[Fence] = []
    opener = None
    for line in line_starts(_FENCE, text):
        marks, language = line[1], line[2].strip()
        if marks[0] == "~" and extension not in _MARKDOWN:
            continue  # Elsewhere, tildes underline a heading.
        # A fence that names a language closes none, so the one before it closed code from before this text.
        if opener is None or (language and marks == opener[1] and not opener[2].strip()):
            opener = line
        elif not language and marks.startswith(opener[1]):
            found.append((opener.start(), min(line.end(), len(text))))
            opener = None
    if opener and opener[2].strip():
        found.append((opener.start(), len(text)))
    return found


def find_headings(text: str, extension: str, fenced: list[Fence]) -> list[Heading]:
    found = [*_marked(text, extension), *_underlined(text, extension)]
    if not found and extension not in _MARKDOWN:
        found = list(_standing_alone(text))
    front_matter = _FRONT_MATTER.match(text)
    hidden = sorted([(0, front_matter.end() if front_matter else 0), *fenced])
    headings = []
    line, counted = 1, 0
    for start, words_at, level, words in sorted(found):
        if words_at >= hidden[bisect_right(hidden, (words_at, len(text))) - 1][1] and words_at >= counted:
            line, counted = line + text.count("\n", counted, words_at), words_at
            headings.append(Heading(words, level, line, start))
    return headings


_Found = tuple[int, int, int, str]
"""Where the heading starts, where its words do, its level, and its words."""


def _marked(text: str, extension: str) -> Iterator[_Found]:
    for pattern in _MARKED.get(extension, [_HASHES, _WIKI]):
        for match in line_starts(re.compile(r"\n" + pattern, re.MULTILINE), text):
            marks = (match["marks"] or "").replace(" ", "")
            level = marks.count("s") + 1 if extension == "tex" else len(marks)
            yield match.start(), match.start(), level, re.sub(r" #+$", "", match["text"].strip())


def _underlined(text: str, extension: str) -> Iterator[_Found]:
    is_markdown = extension in _MARKDOWN
    # In reStructuredText a style's level is the order in which it first appears.
    levels = {"=": 1, "-": 2} if is_markdown else {}
    for underline in _UNDERLINE.finditer(text):
        words_at = text.rfind("\n", 0, underline.start()) + 1
        words, rule, style = text[words_at : underline.start()].strip(), underline[0].strip(), underline[1]
        above_at = text.rfind("\n", 0, max(0, words_at - 1)) + 1
        above = text[above_at:words_at].strip()
        has_overline = above == rule and not is_markdown
        if len(words) > 200 or not re.search(r"\w", words) or words.startswith(("#", "|", "- ", "* ")):
            continue
        if is_markdown and (above or style not in levels):
            continue
        if not is_markdown and ((above and not has_overline) or len(rule) < len(words) // 2):
            continue
        level = levels.setdefault(style * (1 + has_overline), len(levels) + 1)
        yield above_at if has_overline else words_at, words_at, level, words


def _standing_alone(text: str) -> Iterator[_Found]:
    for match in _STANDS_ALONE.finditer("\n\n" + text):
        start = text.rfind("\n", 0, match.start("text") - 2) + 1
        yield start, start, (match["number"] or "").count(".") + 1, match["text"].strip()
