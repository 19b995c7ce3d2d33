"""The estimate of paid tokens saved. `docs/savings.md` gives its assumptions."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass

OUTPUT_WEIGHT = 5
"""Claude's output costs five times its input. Savings are stated in input tokens."""

MOST_READ_BYTES = 30_000
"""Without the gateway Claude would search a big file, not read it all, and is shown this much of a command's output."""

ROW_BYTES = 5
"""A row's number and separators, which Claude would read and write along with it."""

_BYTES_PER_TOKEN = 4
_CALL_TOKENS = 25  # The tool's name, and the block around its arguments.


@dataclass(frozen=True)
class Saving:
    """In Claude's tokens: what it was spared, and what delegating cost it."""

    spared_input: int = 0
    spared_output: int = 0
    spent_input: int = 0
    spent_output: int = 0

    @property
    def net(self) -> int:
        return self.spared_input - self.spent_input + OUTPUT_WEIGHT * (self.spared_output - self.spent_output)


def tokens(text: str) -> int:
    return tokens_in(len(text.encode(errors="replace")))


def tokens_in(size: int) -> int:
    return math.ceil(size / _BYTES_PER_TOKEN)


def call_tokens(arguments: Mapping[str, object]) -> int:
    given = {name: value for name, value in arguments.items() if value is not None}
    return _CALL_TOKENS + tokens(json.dumps(given, ensure_ascii=False, default=str))
