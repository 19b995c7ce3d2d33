"""Says what is in files, by counting. No model runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from ..evidence import baseline, loading, report
from ..evidence.overview.survey import survey
from ..files.guard import Guard
from ..files.sources import located
from ..ledger import savings
from ..progress import Progress
from .read import check_scope
from .window import Window


@dataclass(frozen=True)
class Overview:
    request_id: str
    coverage: str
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
    check_scope(paths, max_chars)
    with window.recording("read", None) as entry:
        result, credit = await progress.in_thread(lambda: _made(entry.id, paths, max_chars, guard, progress, stdin))
        entry.reply, entry.credit, entry.remark = savings.tokens(result.text), credit, "overview"
        return result


def _made(
    request_id: str, paths: Sequence[str], max_chars: int, guard: Guard, progress: Progress, stdin: IO[bytes] | None
) -> tuple[Overview, savings.Credit]:
    """Also what it spares Claude."""
    with located(paths, guard, stdin, loading.MAX_BYTES) as (sources, skipped):
        corpus = loading.fill(sources, skipped, progress)
        room = min(400, max_chars // 6)
        left_out = report.unread(corpus, room) + report.skipped(skipped, room)
        coverage = f"[Coverage: {report.scanned(corpus)}{left_out} | id {request_id}]"
        text = survey(corpus, max_chars - len(coverage) - 2, dict(sources), progress)
    refusals = {refusal.name: refusal.reason for refusal in skipped}
    result = Overview(request_id, coverage, refusals, f"{text}\n{coverage}".removeprefix("\n"))
    return result, baseline.for_overview(corpus)
