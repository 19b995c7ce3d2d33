"""Works through the rows, a few at a time, and keeps each result as it comes."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from ..errors import PromptTooLongError, RefusedError, RequestFailedError, StillBusyError
from ..progress import Progress
from .job import HARMLESS_ROW, Method, Outcome
from .store import Kind, Store, key_of

_MOST_FAILURES_IN_A_ROW = 5
_BREATH_SECONDS = 0.05


class Runner:
    def __init__(self, store: Store, total: int, progress: Progress) -> None:
        self._store, self._total, self._progress = store, total, progress
        self.crashed: dict[bytes, Outcome] = {}
        """Not stored, so the next run tries these rows again."""
        self._failures_in_a_row = 0
        self._surveyed = self._passed = 0
        self.fresh = 0
        """Rows that the model has worked on in this run."""

    @property
    def done(self) -> int:
        """A surveyed row is as good as done: its scores are kept."""
        return min(self._total, self._passed + self._surveyed)

    async def run(self, texts: Iterable[str | None], sample: Sequence[str], method: Method) -> None:
        """None stands for a row that needs no model."""
        plan = await method.prepare(self._total, sample)
        self._progress.count("rows", 0, self._total)
        if survey := plan.survey:
            await self._each(plan.workers, survey.texts, "survey", survey.look, lambda error: {})
            survey.learn([self._finding(text) for text in survey.texts])

        async def do(text: str) -> dict[str, object]:
            return vars(await method.do(text, self._finding(text)))

        await self._each(plan.workers, texts, "outcome", do, lambda error: vars(Outcome(error=error)))

    def _finding(self, text: str) -> Any:
        return self._store.get("survey", key_of(text))

    def outcome(self, text: str) -> Outcome:
        key = key_of(text)
        return self.crashed.get(key) or Outcome(**self._store.get("outcome", key))

    async def _each(
        self,
        count: int,
        texts: Iterable[str | None],
        kind: Kind,
        work: Callable[[str], Awaitable[Any]],
        failed: Callable[[str], Any],
    ) -> None:
        rows, running = iter(texts), set[bytes]()

        async def one(text: str, key: bytes) -> None:
            try:
                self._store.put(kind, key, await work(text))
                self._failures_in_a_row = 0
            except PromptTooLongError as error:
                self._store.put(kind, key, failed(f"too long: {error.brief}"))
            except RefusedError as error:
                # The row, or the job? A key or a quota that has run out must not be written down as bad rows.
                await work(HARMLESS_ROW)
                self._store.put(kind, key, failed(f"refused: {error.brief}"))
            except StillBusyError:
                await work(HARMLESS_ROW)  # A row that alone exceeds a limit on tokens per minute is never taken.
                self.crashed[key] = Outcome(error="busy: the server kept putting this row off")
            except RequestFailedError:
                self._failures_in_a_row += 1
                if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                    # The engine, or the rows? A resumed run meets all its earlier bad rows in a row.
                    await work(HARMLESS_ROW)
                    self._failures_in_a_row = 0
                self.crashed[key] = Outcome(error="the engine failed twice on this row")

        async def worker() -> None:
            breathed = time.monotonic()
            for text in rows:
                key = key_of(text or "")
                is_new = text is not None and key not in running and key not in self.crashed
                was_surveyed = kind == "outcome" and is_new and self._store.get("survey", key) is not None
                if text is not None and is_new and self._store.get(kind, key) is None:
                    running.add(key)
                    await one(text, key)
                    running.remove(key)
                    self.fresh += not was_surveyed
                self._count(kind, was_surveyed)
                if time.monotonic() - breathed > _BREATH_SECONDS:  # Rows that are already done await nothing.
                    await asyncio.sleep(0)
                    breathed = time.monotonic()

        workers = [asyncio.create_task(worker()) for _ in range(count)]
        try:
            await asyncio.gather(*workers)
        finally:
            for each in workers:
                each.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    def _count(self, kind: Kind, was_surveyed: bool) -> None:
        self._passed += kind == "outcome"
        self._surveyed = max(0, self._surveyed + (kind == "survey") - was_surveyed)
        self._progress.count("rows", self.done, self._total)
