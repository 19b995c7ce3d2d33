"""Says what is in files, by counting. No model runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from ..evidence import loading, report
from ..files.guard import Guard
from ..ledger import savings
from ..progress import Progress
from .window import Window


@dataclass(frozen=True)
class Overview:
    request_id: str
    skipped: dict[str, str]
    text: str


async def overview(
    window: Window,
    paths: Sequence[str],
    max_chars: int,
    guard: Guard,
    progress: Progress,
    stdin: IO[bytes] | None = None,
) -> Overview:
    call = savings.call_tokens({"paths": paths})
    with window.recording("read", window.model()) as entry:
        entry.saving = savings.Saving(spent_output=call)
        corpus, skipped = await progress.in_thread(lambda: loading.load(paths, guard, stdin, progress))
        text = f"[Coverage: {report.scanned(corpus)} | id {entry.id}]"[:max_chars]
        return Overview(entry.id, {refusal.name: refusal.reason for refusal in skipped}, text)
