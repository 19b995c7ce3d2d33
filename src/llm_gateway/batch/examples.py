"""Rows whose answers a person has given: a table of `input` and `output`, or an earlier output that they checked."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from ..documents.tables.table import Table, as_json, as_text, same
from ..errors import TooLargeError, UsageError
from ..files.masking import quoted
from . import earlier, grounding
from .job import CHAT, EMBEDDINGS, EXAMPLES, Example, Job, Outcome
from .kept import key_of
from .schema import Schema, compact
from .source import Source
from .store import Store

MAX_EXAMPLES = 200_000
MAX_EXAMPLE_CHARS = 50_000_000

# Every token of the prompt slows every row, so an earlier output gives it only a few.
_MOST_BYTES = 6000
_MOST_CORRECTED = 24
_FOR_EACH_LABEL = 2
_AT_LEAST = 10
_MOST_HANDWRITTEN = 1000


@dataclass(frozen=True)
class _Candidate:
    example: Example
    likeness: str | None = None
    confidence: float = 1
    had_error: bool = False


class Examples:
    def __init__(self, table: Table, job: Job, source: Source) -> None:
        self._job, self._source = job, source
        self._answers = _Answers(job)
        _check_size(table)
        doubt = ["confidence"] if job.labels else [grounding.COLUMN] if job.schema else []
        ours = earlier.our_columns(table, [*self._answers.names, *doubt, "error"])
        is_named = all(any(same(each, name) for each in table.headings.values()) for name in ("input", "output"))
        has_answers = ours.keys() >= set(self._answers.names)
        self.is_earlier_output = has_answers and ("error" in ours or not is_named)
        if not (has_answers or is_named):
            missing = next(name for name in self._answers.names if name not in ours)
            raise UsageError(
                f"{table.name} has no column {missing!r}. Give an earlier output of the same kind of batch, or a "
                "table with the columns input and output."
            )
        self._entries = list(self._answered(table, ours) if self.is_earlier_output else self._handwritten(table))
        if self.is_earlier_output and not self._entries:
            raise UsageError(f"{table.name} has no row with an answer. Fill some in, or leave the examples out.")
        judge = earlier.our_columns(table, ["judge"]).get("judge")
        self.guessed = sum(row.values.get(judge) == EMBEDDINGS for row in table.rows()) if judge else 0

    @property
    def given(self) -> list[Example]:
        return [entry.example for entry in self._entries]

    def corrections(self, runs: Iterable[Store]) -> list[int]:
        """The places of the answers that differ from those of the run that they most likely came from."""
        if not self.is_earlier_output:
            return []
        return max(map(self._compare, runs), key=lambda found: (found[0], len(found[1])), default=(0, list[int]()))[1]

    def _compare(self, run: Store) -> tuple[int, list[int]]:
        agreeing, differing = 0, []
        for index, example in enumerate(self.given):
            if kept := run.get("outcome", key_of(example.input)):
                fields = self._answers.fields(example.output)
                if all(as_text(kept["fields"].get(name)).strip() == as_text(fields[name]) for name in fields):
                    agreeing += 1
                elif kept["error"] or fields.keys() <= kept["fields"].keys():
                    differing.append(index)
        return agreeing, differing

    def taught(self, corrections: Collection[int], room: int) -> tuple[Job, str]:
        """The job with its examples, and a note of how many. The prompt has `room` bytes for them."""
        entries, corrected = self._entries, set(corrections)
        corrected |= {index for index, entry in enumerate(entries) if entry.had_error}
        # We gave identical rows one answer, so where they differ the rarer is the person's.
        counts = Counter(self.given)
        order = sorted(range(len(entries)), key=lambda n: (n in corrected, -counts[entries[n].example], n))
        winners = sorted({entries[index].example.input: index for index in order}.values())
        known = [entries[index].example for index in winners]
        size = sum(map(_size, self.given))
        if not self.is_earlier_output and len(entries) <= _MOST_HANDWRITTEN and size <= room:
            return replace(self._job, examples=self.given, known=known), ""
        first = [entries[index] for index in winners if index in corrected]
        rest = [entries[index] for index in winners if index not in corrected]
        shown = self._choose(first, rest, min(room, _MOST_BYTES) if self.is_earlier_output else room)
        changed = f", {len(first):,} of them corrected" if first else ""
        note = f"Examples: {len(known):,}{changed}; the prompt has {len(shown)}."
        return replace(self._job, examples=shown, known=known), note

    def outcomes(self, job: Job) -> Iterator[tuple[bytes, Outcome]]:
        """For the rows of the input that are examples."""
        answers = {example.input: example.output for example in job.known}
        unmatched = {entry.likeness: entry.example.input for entry in self._entries if entry.likeness}
        alike: dict[str, set[str]] = defaultdict(set)
        exact = set()
        for row in self._source.table.rows():
            text = self._source.read(row)[0]
            if text in answers:
                exact.add(text)
            elif text and unmatched and (own := unmatched.get(earlier.likeness(row, self._source))):
                alike[own].add(text)
        # A spreadsheet may have turned 007 into 7. That settles a row only if no other could be meant.
        found = {texts.pop(): own for own, texts in alike.items() if own not in exact and len(texts) == 1}
        sure = {"confidence": 1.0} if job.labels else {}
        for text, own in (found | {text: text for text in exact}).items():
            yield key_of(text), Outcome({**self._answers.fields(answers[own]), **sure}, judge=EXAMPLES)

    def _choose(self, corrected: list[_Candidate], rest: list[_Candidate], room: int) -> list[Example]:
        chosen: list[Example] = []
        counts = Counter[str]()

        def take(entries: list[_Candidate], is_wanted: Callable[[Example], bool]) -> None:
            nonlocal room
            for example in self._in_turns(entries):
                if is_wanted(example) and _size(example) <= room:
                    chosen.append(example)
                    counts[example.output] += 1
                    room -= _size(example)

        take(corrected, lambda _: len(chosen) < _MOST_CORRECTED)
        each = _FOR_EACH_LABEL if self._job.labels else 0
        take(rest, lambda example: counts[example.output] < each or len(chosen) < _AT_LEAST)
        return sorted(chosen, key=lambda example: key_of(example.input))  # A model leans to a run of one label.

    def _in_turns(self, entries: list[_Candidate]) -> Iterator[Example]:
        """One of each label at a time. The surest come first, since nobody may have checked the others."""
        groups: dict[str, list[Example]] = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: (-entry.confidence, key_of(entry.example.input))):
            groups[entry.example.output if self._job.labels else ""].append(entry.example)
        return filter(None, chain.from_iterable(zip_longest(*groups.values())))

    def _handwritten(self, table: Table) -> Iterator[_Candidate]:
        columns = table.column("input"), table.column("output")
        for number, row in enumerate(table.rows(), 1):
            given, output = (as_text(row.values.get(column)).strip() for column in columns)
            if row.fault or not (given and output):
                raise UsageError(f"Example {number} in {table.name} is unusable: {row.fault or 'a cell is empty'}.")
            yield _Candidate(Example(given, self._answers.checked(output, f"Example {number} in {table.name}")))

    def _answered(self, table: Table, ours: Mapping[str, str]) -> Iterator[_Candidate]:
        for row in earlier.rows(table, ours, self._source):
            if answer := self._answers.of(row.cells):
                example = Example(row.text, self._answers.checked(answer, f"Example {row.number} in {table.name}"))
                had_error = bool(as_text(row.cells.get("error")).strip())
                sureness = -1 if row.cells.get(grounding.COLUMN) else _number(row.cells.get("confidence")) or 0
                yield _Candidate(example, row.likeness, sureness, had_error)


def results(table: Table, job: Job, source: Source, columns: Sequence[str]) -> Iterator[tuple[bytes, Outcome]]:
    """Those in an output that is as we wrote it, for a run whose own are no longer kept."""
    if earlier.is_of_files(source):  # Nothing tells whether a file has changed since.
        return
    answers, after = _Answers(job), ["error", "judge"] if job.labels else ["error"]
    for _ in table.rows():  # Only now are all the columns known.
        pass
    for row in earlier.rows(table, earlier.our_columns(table, [*columns, *after]), source):
        if not row.cells.get("error") and (answer := answers.of(row.cells)):
            fields = {name: as_text(row.cells.get(name)) or None for name in columns}
            sure = {"confidence": _number(row.cells.get("confidence"))} if job.labels else {}
            answer = answers.checked(answer, f"Row {row.number} in {table.name}")
            judge = next((each for each in (EMBEDDINGS, EXAMPLES) if row.cells.get("judge") == each), CHAT)
            yield key_of(row.text), Outcome({**fields, **answers.fields(answer), **sure}, judge=judge)


class _Answers:
    """An answer is a label, a text or a JSON object. This goes between it and the output's cells."""

    def __init__(self, job: Job) -> None:
        self._schema = None if job.schema is None else Schema(job.schema)
        self.names = self._schema.fields if self._schema else ["label" if job.labels else "output"]
        self._spellings = {earlier.unformatted(label).casefold(): label for label in job.labels}
        self._spellings |= {label: label for label in job.labels}

    def of(self, cells: Mapping[str, object]) -> str:
        """Empty if the row has none."""
        if not any(as_text(cells.get(name)).strip() for name in self.names):
            return ""
        if not self._schema:
            return as_text(cells[self.names[0]]).strip()
        # A cell has lost its type, so each field gets the first reading that the schema accepts.
        readings = {name: _readings(cells.get(name)) for name in self.names}
        while True:
            value = {name: each[0] for name, each in readings.items() if each}
            open_to_doubt = [name for name in self._schema.misfits(value) if _has_another(readings[name])]
            if not open_to_doubt:
                return compact(value)
            for name in open_to_doubt:
                del readings[name][0]

    def checked(self, answer: str, where: str) -> str:
        if self._schema and (fault := self._schema.parse(answer)[1]):
            raise UsageError(f"{where} does not fit the schema: {fault}. Correct it, or empty its answer.")
        if not self._spellings:
            return answer
        if label := self._spellings.get(answer) or self._spellings.get(earlier.unformatted(answer).casefold()):
            return label
        raise UsageError(
            f"{where} has the output {quoted(answer, 60)}, which is not among the labels. Correct it, or add the label."
        )

    def fields(self, answer: str) -> dict[str, object]:
        if not self._schema:
            return {self.names[0]: answer}
        value = json.loads(answer, strict=False)
        return {name: value.get(name) for name in self.names}


def _readings(cell: object) -> list[object]:
    """When those of an empty cell run out, the field is left out."""
    text = as_text(cell).strip()
    if not text:
        return [None, ""]
    spelt = text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", text)
    try:
        return [json.loads(as_json(cell)), json.loads(spelt), text]
    except (ValueError, RecursionError):
        return [text]


def _has_another(readings: list[object]) -> bool:
    return len(readings) > 1 or readings == [""]


def _number(cell: object) -> float | None:
    try:
        return float(earlier.unformatted(cell))
    except ValueError:
        return None


def _size(example: Example) -> int:
    return len((example.input + example.output).encode(errors="replace"))


def _check_size(table: Table) -> None:
    size = 0
    for count, row in enumerate(table.rows(), 1):
        size += sum(len(as_text(value)) for value in row.values.values())
        if count > MAX_EXAMPLES or size > MAX_EXAMPLE_CHARS:
            raise TooLargeError(
                f"{table.name} has over {MAX_EXAMPLES:,} examples or {MAX_EXAMPLE_CHARS:,} characters, the limit. "
                "Keep the rows that you have checked."
            )
