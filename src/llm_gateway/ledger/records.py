"""What goes into the ledger, and what comes out."""

import os
import time
from dataclasses import dataclass, field
from typing import Literal

from .savings import Credit
from .usage import Usage

Asker = Literal["claude", "person", "unknown"]
"""Only what Claude asked for saves or costs anything. The first format of the ledger did not say."""

NO_MODEL = "none"

# Beside the four jobs, these stand where an entry names its tool.
DIGEST = "digest"
REREAD = "reread"
"""Claude went back for output that a digest had replaced."""
OVERHEAD = "overhead"
"""No request, but Claude pays for it: our instructions, the tools' definitions, and calls such as a review."""


def new_id() -> str:
    return os.urandom(5).hex()


@dataclass
class Entry:
    window: str
    asker: Asker
    tool: str
    model: str = NO_MODEL
    id: str = field(default_factory=new_id)
    at: float = field(default_factory=time.time)
    failed: bool = False
    wall_seconds: float = 0
    usage: Usage = field(default_factory=Usage)
    call: int = 0
    """The tokens that Claude wrote to ask."""
    reply: int = 0
    """The tokens that it was given to read."""
    replaced: int = 0
    """Of a digest, the tokens that it would have been shown."""
    command: str | None = None
    """The fingerprint of the command that a digest is of, or that a reread ran again."""
    credit: Credit = field(default_factory=Credit)
    remark: str = ""
    """A few words of ours, never the user's."""


@dataclass(frozen=True)
class Review:
    window: str
    request_id: str | None
    model: str
    had_errors: bool
    error_count: int
    savings_pct: float
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Totals:
    requests: int = 0
    by_claude: int = 0
    by_person: int = 0
    failed: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tokens_per_second: float = 0
    wall_seconds: float = 0
    reviews: int = 0
    errors: int = 0
    error_rate: float | None = None
    """The share of reviewed answers that had errors."""
    measured_saving: int = 0
    """The output that digests replaced, less every cost."""
    estimated_saving: int = 0
    """What Claude would have spent on the other jobs."""
    net_saving: int = 0
    old_estimate: int = 0
    """What the first format claimed for its requests. It is no part of the savings above."""


@dataclass(frozen=True)
class RecentCall:
    request_id: str
    at: str
    """Local time."""
    asker: Asker
    tool: str
    failed: bool
    remark: str
    measured_saving: int
    estimated_saving: int
    net_saving: int
