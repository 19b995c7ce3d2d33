"""Text cut into the pieces that a reader would quote: functions, paragraphs, records, hunks, log entries. Pure."""

from .changes import split_changes
from .code import find_definitions, split_code
from .kinds import Kind, extension_of, kind_of, language_of
from .logs import split_log
from .markup import fences, find_headings
from .passage import Definition, Heading, Passage
from .prose import split_prose
from .records import split_json
from .rows import split_table

__all__ = [
    "Definition",
    "Heading",
    "Kind",
    "Passage",
    "definitions",
    "extension_of",
    "fences",
    "headings",
    "kind_of",
    "split",
]


def split(text: str, name: str, kind: Kind) -> list[Passage]:
    """Passages that tile the text, in order. The text may be any run of whole lines from the file."""
    match kind:
        case Kind.CODE:
            return split_code(text, language_of(name, text))
        case Kind.PROSE:
            return split_prose(text, extension_of(name))
        case Kind.JSON:
            return split_json(text)
        case Kind.TABLE:
            return split_table(text)
        case Kind.LOG:
            return split_log(text)
        case Kind.DIFF | Kind.COMMITS:
            return split_changes(text)


def definitions(text: str, name: str) -> list[Definition]:
    """What source code defines, or the sections of a settings file, in order."""
    return find_definitions(text, language_of(name, text))


def headings(text: str, name: str) -> list[Heading]:
    extension = extension_of(name)
    return find_headings(text, extension, fences(text, extension))
