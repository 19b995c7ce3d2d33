"""What goes into the ledger, and what comes out."""

import os
import time
from dataclasses import dataclass, field

from .savings import Saving
from .usage import Usage


def new_id() -> str:
    return os.urandom(5).hex()


@dataclass
class Entry:
    window: str
    tool: str
    model: str
    id: str = field(default_factory=new_id)
    at: float = field(default_factory=time.time)
    failed: bool = False
    wall_seconds: float = 0
    usage: Usage = field(default_factory=Usage)
    saving: Saving = field(default_factory=Saving)


@dataclass(frozen=True)
class Review:
    window: str
    request_id: str | None
    model: str
    had_errors: bool
    error_count: int
    savings_pct: float
    saving: Saving
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Totals:
    requests: int
    failed: int
    prompt_tokens: int
    completion_tokens: int
    tokens_per_second: float
    wall_seconds: float
    reviews: int
    errors: int
    error_rate: float | None
    """The share of reviewed answers that had errors."""
    net_saving: int
