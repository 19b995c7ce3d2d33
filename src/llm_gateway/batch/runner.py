"""Works through the rows, a few at a time, and keeps each result as it comes."""

import asyncio
import time
from collections.abc import Iterable, Iterator

from ..errors import PromptTooLongError, RefusedError, RequestFailedError, StillBusyError
from ..progress import Progress
from .job import HARMLESS_ROW, Method, Outcome
from .kept import Kept, Kind, key_of
from .shortcut.blocks import LEAST_ROWS, Shortcut

_MOST_FAILURES_IN_A_ROW = 5
_BREATH_SECONDS = 0.05
_BLOCK_ROWS, _BLOCK_CHARS = 10_000, 1_500_000  # They bound the shortcut's memory, and the time lost if it is refused.


class Runner:
    def __init__(self, store: Kept, total: int, progress: Progress, unit: str = "rows") -> None:
        self._store, self._total, self._progress, self._unit = store, total, progress, unit
        self.crashed: dict[bytes, Outcome] = {}
        """Not stored, so the next run tries these rows again."""
        self._failures_in_a_row = 0
        self._workers = 1
        self._breathed = time.monotonic()
        self.done = 0
        self.fresh = 0
        """Rows that a model has worked on in this run."""

    async def run(self, texts: Iterable[str | None], method: Method, shortcut: Shortcut | None = None) -> None:
        """None stands for a row that needs no model."""
        self._workers = await method.prepare(self._total)
        self._progress.count(self._unit, 0, self._total)
        rows = iter(texts)
        while shortcut and shortcut.is_open and (block := await self._block(rows)):
            if len(block) < LEAST_ROWS:
                await self._each(block, "outcome", method)
            else:
                await self._through(shortcut, block, method)
        await self._each(rows, "outcome", method)

    def outcome(self, text: str) -> Outcome:
        key = key_of(text)
        return self.crashed.get(key) or Outcome(**self._store.get("outcome", key))

    async def _block(self, rows: Iterator[str | None]) -> list[str]:
        """The next rows that are still to do, each once."""
        block, chars = dict[bytes, str](), 0
        for text in rows:
            key = key_of(text or "")
            if text is None or key in block or key in self.crashed or self._store.get("outcome", key):
                await self._count()
                continue
            block[key] = text
            chars += len(text)
            if len(block) >= _BLOCK_ROWS or chars >= _BLOCK_CHARS:
                break
        return list(block.values())

    async def _through(self, shortcut: Shortcut, block: list[str], method: Method) -> None:
        asked: list[str] = []

        async def ask(texts: list[str]) -> list[Outcome]:
            asked.extend(texts)
            await self._each(texts, "answer", method)
            return [self.crashed.get(key) or Outcome(**self._store.get("answer", key)) for key in map(key_of, texts)]

        self._progress.say("embedding")
        decided = await shortcut.label(block, ask)
        self.fresh += len(decided.difference(asked))
        self.done -= len(asked)  # They were counted as they were answered, and now pass again, first and at no cost.
        await self._each(dict.fromkeys([*asked, *decided, *block]), "outcome", method)

    async def _each(self, texts: Iterable[str | None], kind: Kind, method: Method) -> None:
        rows, running = iter(texts), set[bytes]()

        async def worker() -> None:
            for text in rows:
                key = key_of(text or "")
                is_new = text is not None and key not in running and key not in self.crashed
                if text is not None and is_new and self._store.get(kind, key) is None:
                    running.add(key)
                    await self._one(text, key, kind, method)
                    running.remove(key)
                await self._count()

        workers = [asyncio.create_task(worker()) for _ in range(self._workers)]
        try:
            await asyncio.gather(*workers)
        finally:
            for each in workers:
                each.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _one(self, text: str, key: bytes, kind: Kind, method: Method) -> None:
        if answer := self._store.get("answer", key):
            self._store.put(kind, key, answer)
            return
        try:
            self._store.put(kind, key, vars(await method.do(text)))
            self._failures_in_a_row = 0
        except PromptTooLongError as error:
            self._store.put(kind, key, vars(Outcome(error=f"too long: {error.brief}")))
        except RefusedError as error:
            # The row, or the job? A key or a quota that has run out must not be written down as bad rows.
            await method.do(HARMLESS_ROW)
            self._store.put(kind, key, vars(Outcome(error=f"refused: {error.brief}")))
        except StillBusyError:
            await method.do(HARMLESS_ROW)  # A row that alone exceeds a limit on tokens per minute is never taken.
            self.crashed[key] = Outcome(error="busy: the server kept putting this row off")
        except RequestFailedError:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                # The engine, or the rows? A resumed run meets all its earlier bad rows in a row.
                await method.do(HARMLESS_ROW)
                self._failures_in_a_row = 0
            self.crashed[key] = Outcome(error="the engine failed twice on this row")
        self.fresh += 1

    async def _count(self) -> None:
        self.done += 1
        self._progress.count(self._unit, self.done, self._total)
        if time.monotonic() - self._breathed > _BREATH_SECONDS:  # Rows that are already done await nothing.
            await asyncio.sleep(0)
            self._breathed = time.monotonic()
