"""The stretches of a document that are copied, and that the model never sees. Pure."""

import re
from collections.abc import Iterator
from itertools import accumulate

from ..documents import passages

CODE, FRONT_MATTER, ADDRESSES = "code", "front matter", "link definitions"
MARKDOWN = ("md", "markdown", "mdx", "qmd", "rmd")

_Span = tuple[int, int, str]

_LINES = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n(?:#.*\n)*[\w-]+ *[:=](?s:.{0,20000}?)\n\1[ \r]*(?:\n|\Z)")
_LINK_DEFINITIONS = re.compile(
    r"""(?m)^(?: {0,3}\[[^\]^\n][^\]\n]*\]: *(?=\S*[./#:][\w/])\S+(?: +["'(].*)?[ \r]*(?:\n|\Z))+"""
)
_HTML_CODE = re.compile(r"(?ims)^[ \t]*<(pre|script|style)\b.{0,20000}?</\1>[ \t\r]*(?:\n|\Z)")
# MkDocs' notes and tabs, HTML, footnotes and definition lists indent prose, which CommonMark takes for code.
_INDENTS_PROSE = re.compile(r" {0,8}(?:!!!|\?\?\?|===\+? +\"|<\w(?!.*</)|\[\^|: )")


def spans(text: str, name: str) -> dict[int, tuple[int, str]]:
    """For each start, the end and what it is."""
    extension = passages.extension_of(name)
    is_markdown = extension in MARKDOWN or (not extension and re.search(r"(?m)^#{1,6} ", text))
    found = list(_of_markdown(text, extension) if is_markdown else _fences(text, extension))
    found += [(*each.span(), ADDRESSES) for each in _LINK_DEFINITIONS.finditer(text)]
    apart, reached = {}, 0
    for start, end, what in sorted(found):
        if start >= reached:
            apart[start], reached = (end, what), end
    return apart


def _of_markdown(text: str, extension: str) -> Iterator[_Span]:
    from markdown_it import MarkdownIt

    if front_matter := _FRONT_MATTER.match(text):
        yield 0, front_matter.end(), FRONT_MATTER
    yield from ((*each.span(), CODE) for each in _HTML_CODE.finditer(text))
    lines = _LINES.findall(text)
    starts = [0, *accumulate(map(len, lines))]
    resume = 0
    # Without HTML, a fence counts even right under a tag, as its author meant.
    for token in MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text):
        first, last = token.map or (0, 0)
        if first < resume or token.type not in ("fence", "code_block", "paragraph_open"):
            continue
        is_indented_prose = token.type == "code_block" and extension == "mdx"
        if token.type == "paragraph_open" and any(map(_INDENTS_PROSE.match, (lines[first], lines[last - 1]))):
            margin, is_indented_prose = _margin(lines[first]), True
            while last < len(lines) and (_margin(lines[last]) >= margin + 4 or not lines[last].strip()):
                last += 1
        if is_indented_prose:
            yield from _fences(text[starts[first] : starts[last]], "md", starts[first])
            resume = last
        elif token.type != "paragraph_open":
            yield starts[first], starts[last], CODE


def _margin(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())


def _fences(text: str, extension: str, offset: int = 0) -> Iterator[_Span]:
    return ((offset + start, offset + end, CODE) for start, end in passages.fences(text, extension))
