"""The content in a model's answer, without what a chat model wraps it in. Pure.

Each wrapping is removed only where the source does not have the like, so a copy comes through unchanged.
"""

import re
import textwrap

from ..documents import passages
from ..documents.passages import Kind
from ..inference.defuse import defuse, restore

_ASSENT = r"(?:sure|certainly|of course|okay|ok|absolutely|alright|claro|bien sûr|natürlich|gerne?|certo)\b"
_PRESENTING = (
    r"(?:here(?:'s|’s| is| are)|below (?:is|are)|i(?:'ve|’ve| have) \w+ed"
    r"|the (?:corrected|translated|revised|rewritten|updated|edited) \w+"
    r"|hier (?:ist|sind)|voici|aquí (?:está|tienes?)|aqui está|ecco|вот)\b"
)
_GREETING = re.compile(
    rf"\s*(?:{_ASSENT}[!.]? *\n+)?(?:{_ASSENT}[!.,]? +)?{_PRESENTING}.{{0,200}}: *\n+(?:-{{3,}}\n+)?"
    rf"|\s*{_ASSENT}[!.] *\n+",
    re.IGNORECASE,
)
_FAREWELL = re.compile(
    r"\n+(?:-{3,}\n+)?(?:(?:please )?let me know (?:if|whether)|i hope (?:this|that) helps|hope this helps"
    r"|would you like me to|is there anything else).{0,300}\Z",
    re.IGNORECASE,
)
_PROSE_TAGS = ("markdown", "md", "text", "txt", "plaintext", "rst")
_EDGES = re.compile(r"(?:[ \t\r]*\n)*")


def of(answer: str, source: str, output_name: str) -> str:
    """`source` is the text that this is a new version of, or empty."""
    if not source.lstrip().partition("\n")[0].rstrip().endswith((":", "：")) and not _GREETING.match(source + "\n"):
        answer = answer[found.end() :] if (found := _GREETING.match(answer)) else answer
    if not _FAREWELL.search("\n" + source.rstrip()):
        answer = _FAREWELL.sub("", answer)
    return answer if passages.fences(source, "md") else _unfenced(answer, output_name)


def _unfenced(answer: str, output_name: str) -> str:
    first, _, rest = answer.partition("\n")
    inner, _, last = rest.rpartition("\n")
    mark = re.match(r"(`{3,})([\w+#-]*) *$", first)
    is_prose = passages.kind_of(output_name, "") is Kind.PROSE
    # A document may itself begin with one block of code and end with another.
    if mark and last.strip() == mark[1] and (mark[2].lower() in _PROSE_TAGS or mark[1] not in inner):
        return inner
    blocks = [] if is_prose else passages.fences(answer, "md")
    if len(blocks) == 1 and _is_talk(answer[: blocks[0][0]]):
        return "\n".join(answer[slice(*blocks[0])].rstrip().split("\n")[1:-1])
    return answer


def _is_talk(opening: str) -> bool:
    """What stands before a file's only block: nothing, or a sentence or two. Code is neither."""
    return bool(re.fullmatch(r"(?:[^\W\d_][^\n=\"]*[.:!] *\n+){0,2}", opening))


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
        content = content.replace("\n", "\r\n")
    return text[: _edge(text)] + content + text[len(text.rstrip()) :]


def _margin(text: str) -> str:
    return min(re.findall(r"(?m)^[ \t]*(?=\S)", text), key=len, default="")


def _edge(text: str) -> int:
    found = _EDGES.match(text)
    return found.end() if found else 0
