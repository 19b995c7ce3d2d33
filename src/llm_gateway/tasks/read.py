"""Answers a question from files, with evidence that is copied from them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import IO

from ..errors import FileRefusedError, GatewayError, UsageError
from ..evidence import baseline, clean, finding, loading, report, runs
from ..evidence.citations import Cited, Span
from ..evidence.corpus import Corpus
from ..evidence.intent import Intent
from ..files.guard import Guard
from ..inference import embeddings
from ..ledger import savings
from ..ledger.records import Entry
from ..models.model import Model
from ..progress import Progress
from .window import Window

MIN_CHARS, MAX_CHARS = 500, 48_000  # Claude Code replaces a result of about 50,000 characters with a notice.
MAX_QUESTION_CHARS = 2000

_NOTHING = "[Nothing matches the question. Try other words, or an overview.]"


@dataclass(frozen=True)
class Query:
    question: str
    paths: Sequence[str]
    max_chars: int = 6000
    thorough: bool = False
    model: str | None = None

    def __post_init__(self) -> None:
        if not 0 < len(self.question.strip()) <= MAX_QUESTION_CHARS:
            raise UsageError(
                f"The question must have 1 to {MAX_QUESTION_CHARS} characters, not {len(self.question.strip())}."
            )
        check_scope(self.paths, self.max_chars)


def check_scope(paths: Sequence[str], max_chars: int) -> None:
    if not paths:
        raise UsageError("paths is empty. Give files, folders or globs.")
    if not MIN_CHARS <= max_chars <= MAX_CHARS:
        raise UsageError(f"max_chars must be from {MIN_CHARS} to {MAX_CHARS}, not {max_chars}.")


@dataclass(frozen=True)
class Result:
    request_id: str
    evidence: list[Cited]
    coverage: str
    skipped: dict[str, str]
    text: str


async def read(
    window: Window, query: Query, guard: Guard, progress: Progress, stdin: IO[bytes] | None = None
) -> Result:
    model = window.model(query.model) if query.thorough else None
    with window.recording("read", model) as entry:
        loader = ThreadPoolExecutor(1)
        embedder = loader.submit(embeddings.load, window.settings)  # While the files are read.
        loader.shutdown(wait=False)
        corpus, skipped = await progress.in_thread(
            lambda: loading.load(query.paths, guard, stdin, progress, thorough=query.thorough)
        )
        job = _Job(query, corpus, skipped, entry, progress)
        result = job.whole() or await job.search(window, model, embedder.result)
        entry.reply = savings.tokens(result.text)
        if credit := baseline.for_question(corpus, query.question, result.evidence):
            entry.credit = credit
        else:
            entry.remark = "miss, no credit"
        return result


@dataclass(frozen=True)
class _Job:
    query: Query
    corpus: Corpus
    skipped: list[FileRefusedError]
    entry: Entry
    progress: Progress

    def whole(self) -> Result | None:
        coverage = self._coverage("; shown whole")
        found = report.whole(self.corpus, self.query.max_chars - len(coverage) - 2)
        return self._result(*found, coverage) if found else None

    async def search(
        self, window: Window, model: Model | None, embedder: Callable[[], embeddings.Embedder | None]
    ) -> Result:
        intent = Intent.parse(self.query.question)
        picks, reading = await self._picks(window, model, intent) if model else ([], "")
        room = self.query.max_chars - len(self._coverage(reading)) - 2
        found = await self.progress.in_thread(
            lambda: finding.find(self.corpus, intent, room, embedder, self.progress, picks)
        )
        return self._result(
            found.citations.evidence, found.citations.text or _NOTHING, self._coverage(reading + found.account)
        )

    async def _picks(self, window: Window, model: Model, intent: Intent) -> tuple[list[Span], str]:
        """Every chunk's first choice ahead of any second, and a note on how the reading went."""
        from ..evidence.reader import Reader, every_line  # It brings httpx, which is slow to import.

        reader = Reader(window.dispatcher, model, intent.text, self.entry.usage)
        ranked: list[tuple[int, Span]] = []
        note = f"the model ({model.name}) read every distinct line"
        try:
            for chunk in reader.chunks(every_line(self.corpus, with_times=intent.about_time)):
                self.progress.count("reading lines", chunk[0].line.position, self.corpus.positions)
                ranked += enumerate(runs.span_of(self.corpus, quote) for quote in await reader.read_all(chunk))
        except GatewayError as error:
            cause = clean.excerpt(clean.one_line(str(error)), self.query.max_chars // 6, None)
            note = f"thorough failed, so the model has not read it all: {cause}"
        return [span for _, span in sorted(ranked, key=lambda pair: pair[0])], f"; {note}"

    def _coverage(self, account: str) -> str:
        room = min(250, self.query.max_chars // 6)
        left_out = report.unread(self.corpus, room) + report.skipped(self.skipped, room)
        return f"[Coverage: {report.scanned(self.corpus)}{account}{left_out} | id {self.entry.id}]"

    def _result(self, evidence: list[Cited], text: str, coverage: str) -> Result:
        skipped = {refusal.name: refusal.reason for refusal in self.skipped}
        return Result(self.entry.id, evidence, coverage, skipped, f"{text}\n{coverage}" if text else coverage)
