"""Text cut into the pieces that a reader would quote: functions, paragraphs, records, hunks, log entries. Pure."""

import re

from llm_gateway.documents.passages.kinds import Kind, kind_of
from llm_gateway.documents.passages.passage import Definition, Heading, Passage

__all__ = ["Definition", "Heading", "Kind", "Passage", "definitions", "headings", "kind_of", "split"]


def split(text: str, name: str, kind: Kind) -> list[Passage]:
    """Passages that tile the text, in order. The text may be any run of whole lines from the file."""
    pattern = r"[^\n]*\n|[^\n]+" if kind in (Kind.LOG, Kind.TABLE) else r"(?s).{1,500}[^\n]*\n?"
    return [Passage(*match.span()) for match in re.finditer(pattern, text)]


def definitions(text: str, name: str) -> list[Definition]:
    found = re.finditer(r"(?m)^(?:def|class) (\w+)", text)
    return [Definition(m[1], "function", (), text.count("\n", 0, m.start()) + 1, *m.span()) for m in found]


def headings(text: str, name: str) -> list[Heading]:
    found = re.finditer(r"(?m)^(#+) (.+)", text)
    return [Heading(m[2], len(m[1]), text.count("\n", 0, m.start()) + 1, m.start()) for m in found]
