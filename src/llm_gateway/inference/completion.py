"""One request to a model, and its reply, whichever server carries them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..ledger.usage import Usage
from .defuse import defuse

TOKENS_PER_MESSAGE = 16
"""The most that a chat template adds around a message."""

Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Message:
    role: Role
    content: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    think: bool = False
    temperature: float | None = None
    """None leaves the model's own sampling settings."""
    seed: int | None = None
    bulk: bool = False
    schema: Mapping[str, object] | None = None
    logprobs: bool = False
    prompt_limit: int | None = None
    """Refuse a prompt of more tokens than this, even if the context could hold it."""

    prompt_tokens: int | None = None
    """If they have been counted. The request then reserves no more of the context than it needs."""

    @cached_property
    def size(self) -> int:
        """In bytes, as it is sent."""
        return sum(len(defuse(message.content).encode()) for message in self.messages)


@dataclass
class Reply:
    answer: str = ""
    reasoning: str = ""
    cut_off: bool = False
    usage: Usage = field(default_factory=Usage)
    logprobs: list[tuple[str, float]] = field(default_factory=list)
    """Each token and its log-probability, if they were asked for."""
    max_tokens: int = 0
    """Lower than was asked for, where the prompt left no more of the context."""
    slowed: str | None = None
    """Such as "partly on CPU"."""


@dataclass(frozen=True)
class Listener:
    """Follows a request while it runs."""

    on_note: Callable[[str], None] = lambda note: None
    on_text: Callable[[str, str], None] | None = None
    """Gets each piece of reasoning and of answer as it arrives."""
    on_restart: Callable[[], None] = lambda: None
    """The text so far is void: the request is being sent again."""
    on_wait: Callable[[str], None] | None = None
    """Gets the notes on a busy server, in place of `on_note`."""

    def note_wait(self, note: str) -> None:
        (self.on_wait or self.on_note)(note)
