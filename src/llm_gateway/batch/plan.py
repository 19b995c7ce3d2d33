"""From an order to a job that is ready to run: its rows, its examples, and what an earlier run has left."""

import json
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from io import BufferedReader
from itertools import islice
from pathlib import Path

from ..documents.tables.header import Hints
from ..documents.tables.lines import MAX_ROW_CHARS
from ..documents.tables.reading import open_table
from ..errors import GatewayError
from ..models.model import LocalModel, Model
from ..progress import Progress
from . import examples as example_tables
from .examples import Examples
from .job import Job, Method
from .kept import key_of
from .order import STDIN
from .site import Site
from .source import Source
from .store import Attempt, Results, Store, likely_origins
from .summary import Summary
from .withheld import Withheld

_EXAMPLE_BYTES_FOR_A_TOKEN = 3  # Of the context, so that a quarter or so is left for the row.


class Plan:
    """Making one reads the whole input, and `begin` may too, so both belong in a thread."""

    def __init__(self, site: Site, store: Store, stdin: BufferedReader | None, files: ExitStack) -> None:
        self._site, self._store = site, store
        order, model = site.order, site.model
        self._whole, digest = site.open_rows(stdin, files)
        self.source = _first_rows(self._whole, order.limit, site.progress)
        self.summary = Summary(order.output_path, model.name, self.source.total, notes=list(self.source.table.notes))
        self.summary.input_rows = None if self.source is self._whole else self._whole.total
        site.progress.size = f"{self.source.total:,} rows"

        self.job = Job(order.instruction.strip(), order.labels or (), order.schema)
        self.withheld = None if isinstance(model, LocalModel) else Withheld()
        if self.withheld:
            self.withheld.add(self._whole.table)
        self._examples = self._read_examples()
        given = replace(self.job, examples=self._examples.given if self._examples else [])
        self._identity = _identity(given, self.source, digest, model)
        self._corrections: list[int] = []
        if self._examples:
            self._corrections = self._find_corrections(self._examples)
            self.job, note = self._examples.taught(self._corrections, _room(model))
            self.summary.notes += [note] if note else []
            if guessed := self._examples.guessed:
                self.summary.notes.append(
                    f"Examples that the classifier labelled, unless you corrected them: {guessed:,}."
                )

    def begin(self, method: Method, output: Path) -> Summary | None:
        """Takes up the stored progress. Returns the summary of an earlier run, if that has left nothing to do."""
        order, store = self._site.order, self._store
        portable, trial = self._site.portable_order, store.summary
        is_same_file = portable.input_path == (store.order or {}).get("input_path") and order.input_path != STDIN
        store.begin(
            Attempt(
                self._identity,
                vars(portable),
                order.restart,
                self.summary.is_part,
                is_same_file,
                classifier_role=self._site.classifier_role,
                texts=self._whole.texts,
                results_in_output=lambda: self._results_in(output, method),
            )
        )
        if store.summary:
            earlier = Summary(**store.summary)
            return replace(earlier, notes=["An earlier run had already finished this.", *earlier.notes])
        self._site.progress.seconds_each = Summary(**trial).seconds_each if trial else 0
        answered = list(self._examples.outcomes(self.job)) if self._examples else []
        store.teach(self._corrections, answered)
        if answered or (self._examples and self._examples.is_earlier_output):
            self.summary.notes.append(f"Rows that took an example's answer: {len(answered):,}.")
        return None

    def _read_examples(self) -> Examples | None:
        if not (name := self._site.order.examples):
            return None
        with open_table(self._site.readable(name), name, Hints("input")) as (table, _):
            if self.withheld:
                self.withheld.add(table)
            return Examples(table, self.job, self._whole)

    def _find_corrections(self, examples: Examples) -> list[int]:
        digest = self._identity["examples"]
        if self._store.identity.get("examples") == digest:
            return self._store.corrections
        path = self._site.readable(str(self._site.order.examples))
        return examples.corrections(likely_origins(self._site.state_dir, path, digest, self._store))

    def _results_in(self, output: Path, method: Method) -> Results:
        name = self._site.order.output_path
        # If the input has changed too much for the output to be matched with it, its rows are simply done again.
        with suppress(GatewayError), open_table(output, name, Hints(header_row=1)) as (table, _):
            yield from example_tables.results(table, self.job, self._whole, method.columns)


def _first_rows(whole: Source, limit: int | None, progress: Progress) -> Source:
    if limit is None or limit >= whole.total:
        return whole
    table = replace(whole.table, rows=lambda: islice(whole.table.rows(), limit))
    return Source.of(table, whole.columns, whole.longest, progress)


def _room(model: Model) -> int:
    return model.context * _EXAMPLE_BYTES_FOR_A_TOKEN if isinstance(model, LocalModel) else MAX_ROW_CHARS


def _identity(job: Job, source: Source, digest: str, model: Model) -> dict[str, str]:
    """Everything that a row's outcome depends on, under the name by which a change is reported."""
    given = {name: value for name, value in asdict(job).items() if name != "known"}
    parts = given | {"input": digest, "column": source.column, "model": (model.name, model.identity)}
    return {name: key_of(json.dumps(value)).hex() for name, value in parts.items()}
