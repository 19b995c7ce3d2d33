"""What a batch is asked to do, and what becomes of a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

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


@dataclass(frozen=True)
class Outcome:
    fields: Mapping[str, object] = field(default_factory=dict)
    error: str | None = None


class Method(Protocol):
    columns: Sequence[str]

    async def prepare(self, sample: Sequence[str]) -> None:
        """Raises if no row could be done. `sample` is a fixed choice of distinct rows from all over the input."""

    async def do(self, text: str) -> Outcome: ...
