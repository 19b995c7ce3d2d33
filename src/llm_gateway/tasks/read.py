"""Answers a question from files, with evidence that is copied from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from ..errors import FileRefusedError, UsageError
from ..evidence import finding, loading, report
from ..evidence.corpus import Corpus
from ..evidence.finding import Finding
from ..evidence.intent import Intent
from ..evidence.report import Cited
from ..evidence.selection import Quote
from ..files.guard import Guard
from ..ledger import Entry, savings
from ..models.model import Model
from ..progress import Progress
from .window import Window

MIN_CHARS, MAX_CHARS = 500, 48_000  # Claude Code replaces a result of about 50,000 characters with a notice.
MAX_QUESTION_CHARS = 2000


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
        if not self.paths:
            raise UsageError("paths is empty. Give files, folders or globs.")
        if not MIN_CHARS <= self.max_chars <= MAX_CHARS:
            raise UsageError(f"max_chars must be from {MIN_CHARS} to {MAX_CHARS}, not {self.max_chars}.")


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
    call = savings.call_tokens({"question": query.question, "paths": query.paths})
    with window.recording("read", model) as entry:
        entry.saving = savings.Saving(spent_output=call)
        corpus, skipped = await progress.in_thread(
            lambda: loading.load(query.paths, guard, stdin, progress, thorough=query.thorough)
        )
        job = _Job(query, corpus, skipped, entry, progress)
        result = job.whole() or await job.search(window, model)
        spared = savings.tokens_in(min(corpus.size, savings.MOST_READ_BYTES))
        entry.saving = savings.Saving(spared, 0, savings.tokens(result.text), call)
        return result


@dataclass(frozen=True)
class _Job:
    query: Query
    corpus: Corpus
    skipped: list[FileRefusedError]
    entry: Entry
    progress: Progress

    def whole(self) -> Result | None:
        coverage = self._coverage("shown whole")
        if not (found := report.whole(self.corpus, self.query.max_chars - len(coverage) - 2)):
            return None
        return self._result(found[0], [found[1]], coverage)

    async def search(self, window: Window, model: Model | None) -> Result:
        question = Intent.parse(self.query.question)
        most = self.corpus.positions
        room = self.query.max_chars - len(self._coverage(self._account(most, most))) - 2
        found = await self.progress.in_thread(lambda: finding.find(self.corpus, question, room, self.progress))
        picks = await self._read_everything(window, model, found) if model else []
        citations = report.ranked(self.corpus, found, room // 2 if picks else room, picks)
        for group in (*([pick] for pick in picks), *(choice.quotes for choice in found.worthwhile)):
            citations.add(group, room)
        evidence = citations.in_file_order()
        left_out = len({pick.line for pick in picks if not citations.shows(pick)})
        return self._result(evidence, list(map(str, evidence)), self._coverage(self._account(found.matches, left_out)))

    async def _read_everything(self, window: Window, model: Model, found: Finding) -> list[Quote]:
        """Each chunk's picks, with every chunk's first choice ahead of any second."""
        from ..evidence.reader import Reader, every_line

        reader = Reader(window.dispatcher, model, self.query.question, self.entry.usage)
        ranked: list[tuple[int, Quote]] = []
        for chunk in reader.chunks(every_line(self.corpus, found.quoter)):
            self.progress.count("reading lines", chunk[0].line.position, self.corpus.positions)
            ranked += enumerate(await reader.read_all(chunk))
        return [quote for _, quote in sorted(ranked, key=lambda pair: pair[0])]

    def _account(self, matches: int, left_out: int) -> str:
        if self.query.thorough:
            more = f"; {left_out:,} of its picks did not fit in max_chars" if left_out else ""
            return f"the model ({self.entry.model}) read every distinct line{more}"
        return f"{matches:,} lines matched"

    def _coverage(self, account: str) -> str:
        skipped = report.skipped(self.skipped, min(400, self.query.max_chars // 5))
        return f"[Coverage: {report.scanned(self.corpus)}; {account}{skipped} | id {self.entry.id}]"

    def _result(self, evidence: list[Cited], lines: list[str], coverage: str) -> Result:
        skipped = {refusal.name: refusal.reason for refusal in self.skipped}
        return Result(self.entry.id, evidence, coverage, skipped, "\n".join(filter(None, [*lines, coverage])))
