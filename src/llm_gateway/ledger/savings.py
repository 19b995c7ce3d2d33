"""Paid tokens: how they are counted, and what a job is credited with. `docs/savings.md` gives the reasons."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

OUTPUT_WEIGHT = 5
"""Claude's output costs five times its input. Savings are stated in input tokens."""

ROW_BYTES = 5
"""A row's number and separators, which Claude would read and write along with it."""

_BYTES_PER_TOKEN = 4
_CALL_TOKENS = 25  # The tool's name, and the block around its arguments.
_OWN_CALL_TOKENS = _CALL_TOKENS + 15  # With a path and a pattern or a range of lines.
_SKIMMED_BYTES = 30_000  # Claude skims what is longer: Claude Code shows it no more of one command's output.
_TAIL_LINES = 40
_CONTEXT_TOKENS = 200_000  # Claude would not do by hand a job that its context cannot hold.


@dataclass(frozen=True)
class Credit:
    """An estimate of the tokens that Claude would have read and written to do a job itself.

    For a digest it is negative: what Claude would have spared itself anyway, and so comes off the measured saving.
    """

    read: int = 0
    written: int = 0
    job: str | None = None
    """A fingerprint. The ledger takes off what the same job has earned before."""


def tokens(text: str) -> int:
    return tokens_in(_size(text))


def tokens_in(size: float) -> int:
    return math.ceil(size / _BYTES_PER_TOKEN)


def call_tokens(arguments: str) -> int:
    return _CALL_TOKENS + tokens(arguments)


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def by_hand(calls: int, read: float, written: float, job: Sequence[object]) -> Credit:
    """For that many calls of Claude's own tools, and bytes read and written. `job` tells it from other jobs."""
    share = min(1, _CONTEXT_TOKENS / max(1, tokens_in(read + written)))
    return Credit(tokens_in(read * share), tokens_in(written * share) + calls * _OWN_CALL_TOKENS, fingerprint(*job))


def with_tail(end: bytes, *, has_failed: bool) -> int:
    """What an output that ends so costs through `| tail`. Of a failure, Claude then needs as much again from `grep`."""
    look = tokens_in(sum(map(len, end.splitlines(keepends=True)[-_TAIL_LINES:])))
    return 2 * look + OUTPUT_WEIGHT * _OWN_CALL_TOKENS if has_failed else look


def for_attached(text: str) -> Credit:
    """Claude would have read the files once, however many questions it has about them."""
    return by_hand(1, min(_size(text), _SKIMMED_BYTES), 0, ("ask", text))


def for_writing(instruction: str, sources: Sequence[str], text: str) -> Credit:
    """Only new lines count, since Claude would have copied the others. It skims long input, unless it rewrites it."""
    written = sum(_size(line) + 1 for line in _lines([text]) - _lines(sources))
    read = min(sum(map(_size, sources)), max(written, _SKIMMED_BYTES))
    return by_hand(1 + bool(sources), read, written, ("write", instruction, sources)) if written else Credit()


def _lines(texts: Iterable[str]) -> set[str]:
    return {line.rstrip() for text in texts for line in text.splitlines() if line.strip()}


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
