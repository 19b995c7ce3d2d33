"""What a batch is asked to do, and what becomes of a row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

HARMLESS_ROW = "."
"""If the engine cannot do this one, no row is to blame."""

CHAT, EMBEDDINGS, EXAMPLES = "chat", "embeddings", "examples"
"""The judges: what can decide a row's label."""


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
    judge: str = CHAT


class Method(Protocol):
    columns: Sequence[str]

    async def prepare(self, total: int) -> int:
        """How many rows to do at once. Raises if no row could be done."""

    async def do(self, text: str) -> Outcome: ...


def in_words(label: str) -> str:
    return re.sub(r"[_-]+", " ", label)
