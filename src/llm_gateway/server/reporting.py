"""Progress notifications, and the deadline of a call."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp.server.mcpserver import Context

from ..errors import GatewayError
from ..progress import Progress

_PERIOD_SECONDS = 0.25
_MOST_MINUTES = 120


@asynccontextmanager
async def reporting(context: Context[Any, Any]) -> AsyncIterator[Progress]:
    """Claude Code gives up on a silent call, and doesn't say so. Hence the reports, and a deadline of our own."""
    progress = Progress()

    async def report(deadline: asyncio.Timeout) -> None:
        said = None
        # Counted in beats, so that a suspended machine uses up none of the time.
        for beat in range(1, round(_MOST_MINUTES * 60 / _PERIOD_SECONDS)):
            await asyncio.sleep(_PERIOD_SECONDS)
            if beat % 4 == 0 or said is None:
                said = f"{progress.note}: {progress.done} of {progress.total}" if progress.total else progress.note
                said = progress.text if progress.size else said
                await context.report_progress(beat, message=said)  # The protocol wants a number that only grows.
        deadline.reschedule(0)

    try:
        async with asyncio.timeout(None) as deadline:
            reporter = asyncio.create_task(report(deadline))
            try:
                yield progress
            finally:
                reporter.cancel()
    except TimeoutError:
        if not deadline.expired():
            raise
        raise GatewayError(
            f"The call was ended after {_MOST_MINUTES} minutes ({progress.note}). "
            "Ask for less, or use the llm-gateway command in a terminal."
        ) from None
