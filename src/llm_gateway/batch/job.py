"""What a batch is asked to do, and what becomes of a row."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

HARMLESS_ROW = "."
"""If the engine cannot do this one, no row is to blame."""


@dataclass(frozen=True)
class Example:
    input: str
    output: str


@dataclass(frozen=True)
class Job:
    instruction: str
    labels: Sequence[str] = ()
    schema: Mapping[str, object] | None = None
    examples: Sequence[Example] = ()
    """Those for the prompt."""
    known: Sequence[Example] = ()
    """All that were given, each text once. There may be thousands."""


@dataclass(frozen=True)
class Outcome:
    fields: Mapping[str, object] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class Survey:
    """A first look at some rows, before any is decided."""

    texts: Sequence[str]
    look: Callable[[str], Awaitable[Any]]
    """What it finds is stored as JSON, and given to `Method.do` when that row's turn comes."""
    learn: Callable[[list[Any]], None]
    """Gets the findings in the order of `texts`. One is falsy where its row could not be done."""


@dataclass(frozen=True)
class Plan:
    workers: int
    survey: Survey | None = None


class Method(Protocol):
    columns: Sequence[str]

    async def prepare(self, total: int, sample: Sequence[str]) -> Plan:
        """Raises if no row could be done. `sample` is a fixed choice of distinct rows from all over the input."""

    async def do(self, text: str, finding: Any = None) -> Outcome: ...
