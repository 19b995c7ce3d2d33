"""Answers a question from files, with evidence that is copied from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import IO

from ..errors import FileRefusedError, UsageError
from ..evidence import check, finding, loading, report
from ..evidence.corpus import Corpus
from ..evidence.finding import Finding
from ..evidence.intent import Intent
from ..evidence.reader import Reader, every_line
from ..evidence.report import Cited
from ..evidence.selection import Quote
from ..files.guard import Guard
from ..inference.completion import Listener
from ..ledger import Entry, savings
from ..models.model import Model
from ..progress import Progress
from .window import Window

MIN_CHARS, MAX_CHARS = 500, 48_000  # Claude Code replaces a result of about 50,000 characters with a notice.
MAX_QUESTION_CHARS = 2000

_MODELS_CHARS = 600  # Of the result, for the model's answer and picks. The rest is the ranking's, whatever it says.
_ANSWER = "[Local model's answer] {}"
_WITHHELD = "[Local model's answer withheld: {}]"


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
    answer: str | None
    evidence: list[Cited]
    coverage: str
    skipped: dict[str, str]
    text: str


async def read(
    window: Window, query: Query, guard: Guard, progress: Progress, stdin: IO[bytes] | None = None
) -> Result:
    model = window.model(query.model)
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
        coverage = self._coverage("shown whole, so no model read it")
        if not (found := report.whole(self.corpus, self.query.max_chars - len(coverage) - 2)):
            return None
        return self._result(None, found[0], [found[1]], coverage)

    async def search(self, window: Window, model: Model) -> Result:
        question = Intent.parse(self.query.question)
        most = self.corpus.positions
        room = self.query.max_chars - len(self._coverage(self._account(most, most, most))) - 2
        ranked_room = room - min(_MODELS_CHARS, room // 4)
        found = await self.progress.in_thread(lambda: finding.find(self.corpus, question, ranked_room, self.progress))

        reader = Reader(window.dispatcher, model, question, self.entry.usage)
        picks = await self._read_everything(reader, found) if self.query.thorough else []
        reading = await reader.read_best(_merged(picks, found), Listener(self.progress.say))
        if picks and not found.matches:  # The ranking has only an outline to offer.
            ranked_room //= 4

        # The room goes to the ranking, then the heading, then the model's picks. What is left is the ranking's again.
        citations = await self.progress.in_thread(lambda: report.ranked(self.corpus, found, ranked_room, picks))
        ranked = [choice.quotes for choice in found.worthwhile]
        longest_heading = max(len(_ANSWER.format(reading.answer)), len(_WITHHELD) + check.LONGEST_REASON)
        heading_room = min(longest_heading, room - citations.size - 1)
        for group in (*([pick] for pick in (*reading.picks, *picks)), *ranked):
            citations.add(group, room - heading_room - 1)

        evidence = citations.in_file_order()
        left_out = len({pick.line for pick in picks if not citations.shows(pick)})
        heading, answer = _heading(reading.answer, evidence, heading_room, self.query.thorough and not left_out)
        coverage = self._coverage(self._account(reading.lines_read, found.matches, left_out))
        return self._result(answer, evidence, [heading, *map(str, evidence)], coverage)

    async def _read_everything(self, reader: Reader, found: Finding) -> list[Quote]:
        """Each chunk's picks, with every chunk's first choice ahead of any second."""
        ranked: list[tuple[int, Quote]] = []
        for chunk in reader.chunks(every_line(self.corpus, found.quoter)):
            self.progress.count("reading lines", chunk[0].line.position, self.corpus.positions)
            ranked += enumerate(await reader.read_all(chunk))
        return [quote for _, quote in sorted(ranked, key=lambda pair: pair[0])]

    def _account(self, lines_read: int, matches: int, left_out: int) -> str:
        if self.query.thorough:
            more = f"; {left_out:,} of its picks did not fit in max_chars" if left_out else ""
            return f"the model ({self.entry.model}) read every distinct line{more}"
        return f"{matches:,} lines matched; the model ({self.entry.model}) read only {lines_read:,} lines"

    def _coverage(self, account: str) -> str:
        skipped = report.skipped(self.skipped, min(400, self.query.max_chars // 5))
        return f"[Coverage: {report.scanned(self.corpus)}; {account}{skipped} | id {self.entry.id}]"

    def _result(self, answer: str | None, evidence: list[Cited], lines: list[str], coverage: str) -> Result:
        skipped = {refusal.name: refusal.reason for refusal in self.skipped}
        return Result(self.entry.id, answer, evidence, coverage, skipped, "\n".join(filter(None, [*lines, coverage])))


def _heading(answer: str, evidence: list[Cited], room: int, read_everything: bool) -> tuple[str, str | None]:
    """The result's first line, and the answer if it is passed on."""
    heading = _ANSWER.format(answer)
    is_short = answer and len(heading) <= room
    reason = check.fault(answer, evidence, read_everything=read_everything) if is_short else "it gave no short one"
    if reason is None:
        return heading, answer
    heading = _WITHHELD.format(reason)
    return heading if len(heading) <= room else "", None


def _merged(picks: list[Quote], found: Finding) -> list[Quote]:
    """For the last reading: the ranking's best and the chunks' picks, turn about, each line once."""
    turns = chain.from_iterable(zip_longest(found.best_first, picks))
    return list({quote.line: quote for quote in turns if quote}.values())
