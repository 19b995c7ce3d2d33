"""A part as the model is shown it, and the model's answer in the part's place. Pure."""

import re
import textwrap

from ..inference.defuse import defuse, restore

_EDGES = re.compile(r"(?:[^\S\n]*\n)*")


def bare(text: str) -> str:
    """What the model is shown of a part: no empty lines around it, and one kind of line end."""
    return text[_edge(text) :].rstrip().replace("\r\n", "\n")


def in_place_of(text: str, content: str) -> str:
    """The content, with the empty lines, line ends and indentation of the part that it replaces."""
    shown = bare(text)
    if content == restore(defuse(shown)):
        return text
    margin = _margin(shown)
    if margin and not content[:1].isspace():  # Models drop it from the first line, or from all.
        is_flush = len(_margin(content.partition("\n")[2])) < len(_margin(shown.partition("\n")[2]))
        content = textwrap.indent(content, margin) if is_flush else margin + content
    if 2 * text.count("\r\n") > text.count("\n"):
        content = content.replace("\r\n", "\n").replace("\n", "\r\n")
    return text[: _edge(text)] + content + text[len(text.rstrip()) :]


def _margin(text: str) -> str:
    return min(re.findall(r"(?m)^[ \t]*(?=\S)", text), key=len, default="")


def _edge(text: str) -> int:
    found = _EDGES.match(text)
    return found.end() if found else 0
