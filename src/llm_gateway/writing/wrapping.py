"""Takes off what a chat model wraps its content in: a greeting, a fence, a parting offer. Pure.

Content can look like any of these, and a translation can look so where its source did not. So an answer is compared
with its source, and in doubt a line stays.
"""

import re

from ..documents import passages
from ..documents.passages import Kind

_ASSENT = (
    r"(?:(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|alright|claro|bien sûr|natürlich|gerne?|certo)\b"
    r"(?:,? i(?:['’]d| would| can|['’]ll| will) [^\n.!]{0,60})?|好的|当然)"
)
_PRESENTING = (
    r"(?:here(?:'s|’s| is| are| you go| it is)|below (?:is|are)|i(?:'ve|’ve| have) \w+ed"
    r"|(?:the )?(?:corrected|translated|revised|rewritten|updated|edited) (?:text|version|document|file|code)"
    r"|hier (?:ist|sind)|voici|aquí (?:está|tienes?)|aqui está|ecco|вот)\b|以下[是为]"
)
_THE_WORK = r"(?:translat|corrected|revised|rewritten|summary|version|you (?:asked|requested)|requested)"
_GREETING = re.compile(
    rf"\s*(?:{_ASSENT}[!.,，！。]?\s*)?\**(?:{_PRESENTING})"
    rf"(?:.{{0,200}}[:：]|.{{0,60}}{_THE_WORK}[^\n.!]{{0,80}}[.!])\** *\n+(?:-{{3,}}\n\n+)?"
    rf"|\s*{_ASSENT}[!.] *\n+",
    re.IGNORECASE,
)
_FAREWELL = re.compile(
    r"(?<!\n)\n+(?:-{3,}\n+)?(?:(?:please )?let me know (?:if|whether)|i hope (?:this|that) helps|hope this helps"
    r"|would you like me to|is there anything else|feel free to (?:ask|let me know)).{0,300}\Z",
    re.IGNORECASE,
)
# A letter may well end in "Let me know if Monday suits you".
_OF_THE_ANSWER = re.compile(r"(?i)help|anything else|like me to|chang|adjust|modif|revis|refine|tweak|need more")
_OPENER = re.compile(r"(?m)^ {0,3}(`{3,}|~{3,}) *([\w+#.-]*)[^`\n]*\n")
_TALK = re.compile(r"(?:[^\W\d_][^\n=\"]*[.:!：。] *\n+){0,2}")  # A sentence or two. Code is neither.
_PROSE_TAGS = ("markdown", "md", "text", "txt", "plaintext", "rst")


def off_version(answer: str, source: str, output_name: str) -> str:
    """For a new version of `source`."""
    text = answer = answer.rstrip()
    if (found := _GREETING.match(text)) and _is_added(text, text[found.end() :], source, _introduces(source)):
        text = text[found.end() :]
    has_own = bool(_FAREWELL.search("\n" + source))
    if (found := _FAREWELL.search(text)) and _is_added(text, text[: found.start()], source, has_own):
        text = text[: found.start()]
    if _fence_lines(text) <= _fence_lines(source):
        return text
    return _unfenced(text, output_name, is_greeted=not answer.startswith(text))


def off_new(answer: str, material: str, output_name: str) -> str:
    """For a text that is made from `material`, which may be empty."""
    text = answer = answer.rstrip()
    if answer == material or (answer.startswith(f"{material}\n") and material):
        return answer
    if found := _GREETING.match(text):
        is_own = _introduces(material) and not _introduces(text[found.end() :]) and not _names_the_work(found[0])
        text = text if is_own else text[found.end() :]
    is_greeted = text != answer
    if (found := _FAREWELL.search(text)) and _is_added(text, text[: found.start()], material, has_own=False):
        is_chat = is_greeted or _OPENER.match(text) or _OF_THE_ANSWER.search(found[0])
        text = text[: found.start()] if is_chat else text
    return _unfenced(text, output_name, is_greeted=is_greeted)


def _introduces(text: str) -> bool:
    return text.lstrip().partition("\n")[0].rstrip("* ").endswith((":", "：")) or bool(_GREETING.match(text + "\n"))


def _names_the_work(greeting: str) -> bool:
    return bool(re.search(rf"(?i)^\s*{_ASSENT}|{_THE_WORK}", greeting))


def _is_added(answer: str, without: str, source: str, has_own: bool) -> bool:
    """Not if the source has a paragraph for each of the answer's, or a line for each of its lines."""
    measure = _paragraphs if _paragraphs(without) < _paragraphs(answer) else _lines
    surplus = measure(answer) - measure(source)
    return surplus > 0 if has_own else surplus != 0


def _paragraphs(text: str) -> int:
    return len(re.split(r"\n\s*\n", text.strip()))


def _lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _fence_lines(text: str) -> int:
    return len(re.findall(r"(?m)^[ \t]*(?:```|~~~)", text))


def _unfenced(answer: str, output_name: str, *, is_greeted: bool) -> str:
    """Talk around the fence goes with it. In a document, where talk is content, that takes a sign of a wrapping."""
    if not (opener := _OPENER.search(answer)):
        return answer
    marks, tag, before, body = opener[1], opener[2].lower(), answer[: opener.start()], answer[opener.end() :]
    is_prose = passages.kind_of(output_name, "") is Kind.PROSE
    is_document = tag in ("markdown", "md") or (tag in _PROSE_TAGS and is_greeted)
    if (is_prose and before) or not _TALK.fullmatch(before):
        return answer
    closers = list(re.finditer(rf"(?m)^ {{0,3}}{marks}{marks[0]}* *$", body))
    same = re.findall(rf"(?m)^ {{0,3}}{marks}{marks[0]}* *(\S*)", body)
    if len(same) % 2 == 0:  # The fence is never closed.
        return body if not before and (tag in _PROSE_TAGS or not same) else answer
    if not closers:
        return answer
    inner, after = body[: closers[-1].start()].rstrip(), body[closers[-1].end() :]
    # A document may itself begin with one block of code and end with another. Then the first has a bare closer.
    is_one_block = len(same) == 1 or bool(same[0]) or tag in _PROSE_TAGS or (not is_prose and not after)
    return inner if is_one_block and not (after and is_prose and not is_document) else answer
