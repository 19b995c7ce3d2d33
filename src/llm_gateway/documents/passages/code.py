"""Source code as its definitions, and the code between them."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from .indentation import bracketed_sections, by_indentation, yaml_sections
from .passage import Declared, Definition, Passage, Title
from .tiling import LINES, Opening, tile

_LONGEST_PARSED = 1_000_000
"""A syntax tree takes some 50 times the memory of its text. Longer files are generated."""
_MINIFIED = re.compile(r"^.{10000}", re.MULTILINE)
"""The parser counts the column of every node, which on one long line takes quadratic time."""
_LONGEST_COMMENT = 8000
_PREAMBLE = re.compile(
    r"[ \t]*+(?:#(?!include|define|undef|if|else|endif|pragma|!/)|//|--|;|%|@\w|\[[A-Z].*\]\s*$|template ?<)"
)
_CLOSING = re.compile(r"(?:[ \t\r})\];,]*+(?:(?:end|#endif)\b.*+)?(?:\n|\Z))*+")


def split_code(text: str, language: str | None) -> list[Passage]:
    return tile(text, _openings(text, find_definitions(text, language)), LINES)


def find_definitions(text: str, language: str | None) -> list[Definition]:
    definitions = []
    enclosing: list[Definition] = []
    floor, line, counted = 0, 1, 0
    last_named_line = -1
    for found in sorted(_declarations(text, language), key=lambda found: (found.named_at, -found.end)):
        line, counted = line + text.count("\n", counted, found.named_at), found.named_at
        if line == last_named_line:
            continue
        while enclosing and enclosing[-1].end <= found.named_at:
            floor = max(floor, enclosing.pop().end)
        start = _with_preamble(text, max(floor, text.rfind("\n", floor, found.start) + 1), floor)
        end = _line_end(text, max(found.end - 1, found.named_at))
        parents = (*enclosing[-1].parents, enclosing[-1].name) if enclosing else ()
        enclosing.append(Definition(found.name, found.kind, parents + found.owners, line, start, end))
        definitions.append(enclosing[-1])
        floor, last_named_line = _line_end(text, found.named_at), line
    return definitions


def _declarations(text: str, language: str | None) -> list[Declared]:
    if language == "yaml":
        return yaml_sections(text)
    if language == "ini":
        return bracketed_sections(text)
    if language is None or len(text) > _LONGEST_PARSED or _MINIFIED.search(text):
        return by_indentation(text)
    from .grammars import parse

    parsed, is_broken = parse(text, language)
    return _mended(text, parsed) if is_broken else parsed


def _mended(text: str, parsed: list[Declared]) -> list[Declared]:
    """A broken tree misses some definitions, and ends others too early or too late. Indentation tells which."""
    indented = by_indentation(text)
    starts = [*(found.start for found in indented), len(text)]
    unmatched = {_line_end(text, found.named_at): found for found in indented}
    mended = []
    for found in parsed:
        line_end = _line_end(text, found.named_at)
        if other := unmatched.pop(line_end, None):
            swallows_the_next = starts[bisect_left(starts, other.end)] < found.end
            if swallows_the_next or other.end > found.end:
                found = found._replace(end=other.end)
        mended.append(found)
    # Inside a function that the grammar did find, what looks like a definition is a local one, or a macro's loop.
    bodies = sorted((found.start, found.end) for found in mended if found.kind in ("function", "variable"))
    bodies.insert(0, (-1, -1))
    return mended + [
        found for found in unmatched.values() if bodies[bisect_left(bodies, (found.start, 0)) - 1][1] <= found.start
    ]


def _line_end(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)


def _with_preamble(text: str, start: int, floor: int) -> int:
    """Takes in the comments and decorators above, across one blank line unless they head the file."""
    first = _top_of_comments(text, start, floor)
    if first == start and text.endswith(("\n\n", "\n\r\n"), floor, start):
        blank = text.rfind("\n", floor, start - 1) + 1
        if 0 < (top := _top_of_comments(text, blank, floor)) < blank:
            return top
    return first


def _top_of_comments(text: str, start: int, floor: int) -> int:
    floor = max(floor, text.rfind("\n", floor, max(0, start - _LONGEST_COMMENT)) + 1)
    while start > floor:
        above = max(floor, text.rfind("\n", floor, start - 1) + 1)
        if text[above:start].rstrip().endswith("*/") and (opener := text.rfind("/*", floor, start)) >= 0:
            above = max(floor, text.rfind("\n", floor, opener) + 1)
            if text[above:opener].strip():
                break
        elif not _PREAMBLE.match(text, above, start):
            break
        start = above
    return start


def _openings(text: str, definitions: list[Definition]) -> Iterator[Opening]:
    enclosing: list[Definition] = []
    for definition in [*definitions, None]:
        start = definition.start if definition else len(text)
        while enclosing and enclosing[-1].end <= start:
            closing = _CLOSING.match(text, end := enclosing.pop().end, start)
            resume = closing.end() if closing else end
            if resume < min(start, enclosing[-1].end if enclosing else start):
                yield Opening(resume, _title(enclosing[-1]) if enclosing else ())
        if definition:
            defines = None if definition.kind == "implementation" else definition.name
            yield Opening(start, _title(definition), defines)
            enclosing.append(definition)


def _title(definition: Definition) -> Title:
    return (*definition.parents, definition.name)
