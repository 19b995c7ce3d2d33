"""What the splitters return."""

from typing import NamedTuple

Title = tuple[str, ...]


class Passage(NamedTuple):
    """`text[start:end]`. It starts at the start of a line, unless the line is long enough to hold several passages."""

    start: int
    end: int
    title: Title = ()
    """What encloses it, outermost first: class and function, headings, JSON path, or commit and file."""
    defines: str | None = None
    """The name that it defines. Of a definition in several pieces, only the first has it."""
    continues: bool = False
    """Whether it is a further piece of the function, paragraph, record, hunk or entry before it."""


class Definition(NamedTuple):
    name: str
    kind: str
    """Such as "function", "class", "type" or "constant"."""
    parents: Title
    line: int
    """The line that has its name, counted from 1."""
    start: int
    end: int
    """Character offsets of the whole of it, with its comment, decorators and members."""


class Heading(NamedTuple):
    text: str
    level: int
    """1 is the outermost."""
    line: int
    start: int


class Declared(NamedTuple):
    """A definition as it is found, before it is placed among the others."""

    start: int
    end: int
    named_at: int
    name: str
    kind: str
    owners: Title = ()
    """What its own line says it belongs to, as in `Queue::push` or a receiver in Go."""
