"""The output: every input row with its outcome, written beside its place and moved there whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..documents.tables import writing
from ..documents.tables.table import as_text, unused
from ..errors import GatewayError
from ..ledger import savings
from ..progress import Progress
from ..storage.atomic import replacing
from . import folder, grounding
from .grounding import Grounding
from .job import Outcome
from .runner import Runner
from .source import Source
from .store import Store
from .summary import Summary
from .withheld import Withheld


@dataclass
class Output:
    path: Path
    source: Source
    columns: Sequence[str]
    is_labelled: bool
    progress: Progress
    grounding: Grounding | None = None
    withheld: Withheld | None = None
    bytes_read: int = 0
    bytes_written: int = 0
    """Both are what Claude would have had to, for the rows that were done."""

    def write(self, runner: Runner, store: Store, summary: Summary) -> None:
        headings = dict(self.source.table.headings)
        ours = []
        extra = {"trial": summary.is_part, "error": True, grounding.COLUMN: self.grounding, "judge": self.is_labelled}
        for name in (*self.columns, *filter(extra.get, extra)):
            ours.append(key := unused(name, [*headings, *headings.values()]))
            headings[key] = key
        try:
            with replacing(self.path, is_locked=True) as draft:
                rows = self._rows(ours, runner, summary)
                summary.formulas_guarded = writing.write(draft, self.path.suffix, headings, rows)
                store.claim(draft, is_part=summary.is_part)
        except OSError as error:
            raise GatewayError(
                f"{summary.output} cannot be written: {error.strerror}. The rows are kept: see to that, and run again."
            ) from error
        summary.notes += self.withheld.notes if self.withheld else []
        summary.finished = True
        if not runner.crashed:  # Or the batch stays open, and the same call tries those rows again.
            store.finish(vars(summary))

    def _rows(self, ours: list[str], runner: Runner, summary: Summary) -> Iterator[Mapping[str, object]]:
        part = [summary.part] if summary.is_part else []
        for number, row in enumerate(self.source.table.rows(), 1):
            self.progress.count("writing rows", number, self.source.total)
            text, fault = self.source.read(row)
            outcome = runner.outcome(text) if text else Outcome(error=fault)
            if not writing.fits(self.path.suffix, outcome.fields.values()):
                outcome = Outcome(error="too long: the result is more than a cell holds. Choose a .csv output")
            # A file is shown by its path, which says what to open and gives none of its content away.
            shown = text if row.text is None else as_text(row.values[folder.PATH])
            summary.add(number, shown, outcome, is_labelled=self.is_labelled, secrets=self.source.secrets.of(row))
            if self.withheld:
                self.withheld.check(number, text, outcome)
            values = [outcome.fields.get(name) for name in self.columns]
            if not outcome.error:
                answer = values[:1] if self.is_labelled else values
                self.bytes_read += len(text) + savings.ROW_BYTES
                self.bytes_written += sum(len(as_text(value)) for value in answer) + savings.ROW_BYTES
            values += [*part, outcome.error]
            if self.is_labelled:
                values.append(None if outcome.error else outcome.judge)
            elif self.grounding:
                places = ", ".join(self.grounding.missing(text, outcome.fields))
                summary.flag(number, places)
                values.append(places or None)
            yield {**row.values, **dict(zip(ours, values, strict=True))}
