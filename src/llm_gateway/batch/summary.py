"""What Claude is told of a batch: enough to check ten rows instead of a thousand."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..documents.tables.table import as_text
from ..files.masking import mask
from ..files.masking.known import Known
from ..progress import roughly
from ..sizes import counted
from .job import Outcome

MAX_CHARS = 1450
_DOUBTFUL = 10
_FAILURES = 5
_RESULTS = 3


@dataclass
class Summary:
    output: str
    model: str
    total: int
    done: int = 0
    failed: int = 0
    finished: bool = False
    seconds: float = 0
    rows_per_second: float = 0
    labels: dict[str, int] = field(default_factory=dict)
    judges: dict[str, int] = field(default_factory=dict)
    least_confident: list[tuple[float, int, str, str]] = field(default_factory=list)
    """Confidence, row number, label and the start of the text."""
    failures: list[tuple[int, str]] = field(default_factory=list)
    flagged: int = 0
    flags: list[tuple[int, str]] = field(default_factory=list)
    """The first rows with extracted values that they do not give, and which fields those are."""
    formulas_guarded: int = 0
    notes: list[str] = field(default_factory=list)
    command: str | None = None
    """Finishes the batch in a terminal."""
    input_rows: int | None = None
    """Of a trial, whose `total` is only the first of these."""
    seconds_left: float | None = None
    results: list[tuple[int, str, str]] = field(default_factory=list)
    """Row number, and the starts of the text and of what became of it."""
    request_id: str | None = None

    @property
    def is_part(self) -> bool:
        return self.input_rows is not None

    @property
    def seconds_each(self) -> float:
        """For a row, as a trial measured it."""
        return (self.seconds_left or 0) / (self.input_rows - self.total) if self.input_rows else 0

    @property
    def part(self) -> str:
        return f"the first {self.total:,} of {self.input_rows:,} rows"

    def add(self, number: int, text: str, outcome: Outcome, *, is_labelled: bool, secrets: Sequence[str] = ()) -> None:
        """`secrets` are the row's, which the result or the error may repeat."""
        known = Known(secrets)
        if outcome.error:
            self.failed += 1
            if len(self.failures) < _FAILURES:
                self.failures.append((number, mask(outcome.error, known)))
            return
        self.done += 1
        if is_labelled:
            label, confidence = str(outcome.fields["label"]), outcome.fields["confidence"]
            self.labels[label] = self.labels.get(label, 0) + 1
            self.judges[outcome.judge] = self.judges.get(outcome.judge, 0) + 1
            if isinstance(confidence, float | int):
                entry = (confidence, number, label, _brief(text, 60, known))
                if not any(entry[2:] == tuple(each[2:]) for each in self.least_confident):
                    self.least_confident = heapq.nsmallest(_DOUBTFUL, [*self.least_confident, entry])
        elif len(self.results) < _RESULTS and all(_brief(text, 120, known) != each[1] for each in self.results):
            fields = outcome.fields
            result = fields["output"] if list(fields) == ["output"] else fields
            self.results.append((number, _brief(text, 120, known), _brief(as_text(result), 300, known)))

    def flag(self, number: int, places: str) -> None:
        self.flagged += bool(places)
        if places and len(self.flags) < _DOUBTFUL:
            self.flags.append((number, _brief(places, 60)))

    @property
    def text(self) -> str:
        if not self.finished:
            left = "" if self.seconds_left is None else f", {roughly(self.seconds_left)} left"
            return (
                f"Not finished: {self.done:,} of {self.total:,} rows so far, "
                f"at {self.rows_per_second:.1f} rows/s{left}. "
                + "".join(f"{note} " for note in self.notes)
                + "The rows are kept, and the output is written at the end. Repeat the same call (without restart) to "
                f"continue, or finish in a terminal:\n{self.command}"
            )
        # Detail goes, step by step, until it fits.
        texts = (self._render(*detail) for detail in ((40, 60), (20, 35), (10, 20), (5, 0), (0, 0)))
        return next((text for text in texts if len(text) <= MAX_CHARS), None) or self._render(0, 0)[:MAX_CHARS]

    def _render(self, most_labels: int, width: int) -> str:
        speed = f", {self.rows_per_second:.1f} rows/s" if self.rows_per_second else ""
        done, request = counted(self.done, "row"), f", id {self.request_id}" if self.request_id else ""
        lines = [f"{done} done, {self.failed:,} failed, in {self.output[-200:]} ({self.model}{speed}{request})."]
        if self.input_rows is not None:
            rest = f"the other {self.input_rows - self.total:,}"
            if self.seconds_left is not None:
                rest += f" ({roughly(self.seconds_left)} at this pace)"
            lines.append(
                f"A trial: only {self.part}. Repeat without limit to do {rest}, or change the job and try again."
            )
        if self.judges:
            lines.append(
                "Decided by: " + ", ".join(f"{judge} {count:,}" for judge, count in sorted(self.judges.items()))
            )
        lines += self.notes
        if self.formulas_guarded:
            lines.append(f"{self.formulas_guarded:,} cells got a leading apostrophe, so as not to run as formulas.")
        if self.failures:
            listed = "; ".join(f"{number} ({_brief(error, max(width, 20))})" for number, error in self.failures)
            lines.append(f"Failed rows: {listed}" + ("; see the error column" if self.failed > _FAILURES else ""))
        if self.flags:
            listed = "; ".join(f"{number} ({_brief(places, max(width, 20))})" for number, places in self.flags)
            more_flags = "; see the not_in_row column" * (self.flagged > len(self.flags))
            lines.append(f"Rows with a value that is not in the row: {self.flagged:,}. Check {listed}{more_flags}")
        if self.labels:
            lines.append(self._label_counts(most_labels))
        if self.least_confident:
            lines.append("Least confident (rows count from 1, below the header):")
            for confidence, number, label, text in self.least_confident:
                shown = f" {_brief(label, 40)}: {_brief(text, width)}" if width else ""
                lines.append(f"row {number} ({confidence:.2f}){shown}")
        if self.results and width:
            lines.append("First results:")
            for number, text, result in self.results:
                lines.append(f"row {number}: {_brief(text, 2 * width)} => {_brief(result, 5 * width)}")
        return "\n".join(lines)

    def _label_counts(self, most: int) -> str:
        ranked = Counter(self.labels).most_common()
        shown = [f"{_brief(label, 40)} {count}" for label, count in ranked[:most]]
        if rest := [count for _, count in ranked[most:]]:
            shown.append(f"and {len(rest)} more" + (f" ({rest.count(0)} with 0 rows)" if 0 in rest else ""))
        return "Labels: " + ", ".join(shown)


def _brief(text: str, width: int, known: Known | None = None) -> str:
    text = " ".join(mask(text, known)[: 4 * width].split()).encode(errors="replace").decode()
    return text if len(text) <= width else text[: width - 1] + "…"
