"""One instruction over every row of a file, into another."""

import asyncio
import json
import os
import shlex
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from io import BufferedReader
from itertools import islice
from pathlib import Path

from ..batch import examples as example_tables
from ..batch.examples import Examples
from ..batch.generation import Extraction, FreeText, GeneratedLabel
from ..batch.grounding import Grounding
from ..batch.inputs import is_one_file, open_input
from ..batch.job import Job, Method
from ..batch.labelling import Labelling
from ..batch.order import STDIN, Order
from ..batch.output import Output
from ..batch.prefix import Prefix
from ..batch.runner import Runner
from ..batch.shortcut.blocks import Shortcut
from ..batch.source import Source
from ..batch.store import Attempt, Results, Store, key_of, likely_origins, open_store, tidy
from ..batch.summary import Summary
from ..claude.program import command
from ..documents.tables import writing
from ..documents.tables.header import Hints
from ..documents.tables.lines import MAX_ROW_CHARS
from ..documents.tables.reading import open_table
from ..errors import GatewayError
from ..files.guard import Guard
from ..inference.completion import Listener
from ..ledger import savings
from ..models.model import LocalModel, Model
from ..progress import Progress
from .window import Window

_MOST_CHARS_IN_A_TOKEN = 32  # On average over a row. Prose has about 4.
_EXAMPLE_BYTES_FOR_A_TOKEN = 3  # Of the context, so that a quarter or so is left for the row.
_UNCACHED = "The engine read the instruction and examples again for most rows, which is slow. See docs/batch.md."


async def batch(
    window: Window,
    order: Order,
    guard: Guard,
    progress: Progress,
    seconds: float | None = None,
    stdin: BufferedReader | None = None,
) -> Summary:
    """After `seconds`, it stops and says how far it got."""
    started = time.monotonic()
    model = window.model(order.model)
    if isinstance(model, LocalModel):
        model.check()
    output = _output(order, guard)
    with window.recording("batch", model) as entry, ExitStack() as files:
        entry.saving = savings.Saving(spent_output=savings.call_tokens(vars(order)))
        state_dir = window.settings.state_dir
        await progress.in_thread(lambda: tidy(state_dir))
        store = files.enter_context(open_store(state_dir, output, order.output_path))
        job, whole, digest = await progress.in_thread(
            lambda: _read_inputs(window, order, model, guard, stdin, files, progress)
        )
        source = await progress.in_thread(lambda: _first_rows(whole, order.limit, progress))
        summary = Summary(order.output_path, model.name, source.total, notes=list(source.table.notes))
        summary.input_rows = None if source is whole else whole.total
        progress.size = f"{source.total:,} rows"
        examples = await progress.in_thread(lambda: _examples(order, job, whole, guard))
        identity = _identity(replace(job, examples=examples.given if examples else []), source, digest, model)
        corrections: list[int] = []
        if examples:
            corrections = await progress.in_thread(
                lambda: _corrections(examples, identity["examples"], order, guard, store, state_dir)
            )
            job, note = await progress.in_thread(lambda: examples.taught(corrections, _room(model)))
            summary.notes += [note] if note else []
        prefix = Prefix(window.dispatcher, model, entry.usage)
        runner = Runner(store, source.total, progress)
        method = _method(job, window, model, prefix, progress)
        portable = _portable(order, guard, model)
        attempt = Attempt(
            identity,
            vars(portable),
            order.restart,
            summary.is_part,
            is_same_file=portable.input_path == (store.order or {}).get("input_path") and order.input_path != STDIN,
            texts=whole.texts,
            results_in_output=lambda: _results_in(output, order, job, whole, method),
        )
        trial = store.summary
        await progress.in_thread(lambda: store.begin(attempt))
        if store.summary:
            earlier = Summary(**store.summary)
            return replace(earlier, notes=["An earlier run had already finished this.", *earlier.notes])
        progress.seconds_each = Summary(**trial).seconds_each if trial else 0
        answered = await progress.in_thread(lambda: list(examples.outcomes(job)) if examples else [])
        await progress.in_thread(lambda: store.teach(corrections, answered))
        if answered or (examples and examples.is_earlier_output):
            summary.notes.append(f"Rows that took an example's answer: {len(answered):,}.")

        shortcut = Shortcut(job, window.settings, store) if job.labels and not order.every_row else None
        is_whole = False
        with suppress(TimeoutError):
            async with asyncio.timeout(None if seconds is None else seconds - (time.monotonic() - started)):
                await runner.run(source.texts(), method, shortcut)
                is_whole = True
        summary.seconds = round(time.monotonic() - started, 2)
        summary.rows_per_second = round(min(runner.fresh, source.total) / summary.seconds, 1)
        summary.notes += shortcut.notes if shortcut else []
        if prefix.is_reread:
            summary.notes.append(_UNCACHED)
        summary.seconds_left = _seconds_left(summary, runner, progress, is_whole=is_whole)
        if is_whole:
            result = Output(output, source, method.columns, is_labelled=bool(job.labels), progress=progress)
            result.grounding = Grounding(job.schema) if job.schema else None
            read, written = await progress.in_thread(lambda: _write(result, runner, store, summary))
            entry.saving = replace(entry.saving, spared_input=read, spared_output=written)
        else:
            summary.done = runner.done
            summary.command = shlex.join([*command(), "batch", "--resume", "-o", str(output)])
        entry.saving = replace(entry.saving, spent_input=savings.tokens(summary.text))
        return summary


def interrupted(window: Window, output_path: str, guard: Guard) -> Order:
    """The order of the last run that was to write this output."""
    with open_store(window.settings.state_dir, guard.writable(guard.locate(output_path)), output_path) as store:
        if not store.order:
            raise GatewayError(f"No batch has been started for {output_path}. Give its instruction and input.")
        return Order(**store.order)


def _output(order: Order, guard: Guard) -> Path:
    output = guard.writable(guard.locate(order.output_path))
    for name in filter(None, (order.input_path if is_one_file(order, guard) else None, order.examples)):
        path = guard.readable(guard.locate(name))
        if path == output or (path.exists() and output.exists() and path.samefile(output)):
            role = "file of examples" if name == order.examples else "input"
            raise GatewayError(f"The output {order.output_path} is the {role} {name}. Choose another output.")
    folder = next(each for each in output.parents if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):  # Better known now than after the last row.
        raise GatewayError(f"{order.output_path} cannot be written, since {folder} is not a writable folder.")
    return output


def _read_inputs(
    window: Window,
    order: Order,
    model: Model,
    guard: Guard,
    stdin: BufferedReader | None,
    files: ExitStack,
    progress: Progress,
) -> tuple[Job, Source, str]:
    # Only its own server knows a URL model's context.
    longest = model.context * _MOST_CHARS_IN_A_TOKEN if isinstance(model, LocalModel) else MAX_ROW_CHARS
    table, digest = files.enter_context(open_input(order, guard, stdin, window.settings.state_dir, longest, progress))
    source = Source.of(table, order.columns, longest, progress)
    writing.check_room(order.output_path, Path(order.output_path).suffix, table)
    return (
        Job(order.instruction.strip(), order.labels or (), order.schema),
        source,
        # The same bytes under another header are another input.
        digest if order.header_row is None else f"{digest} from row {order.header_row}",
    )


def _first_rows(whole: Source, limit: int | None, progress: Progress) -> Source:
    if limit is None or limit >= whole.total:
        return whole
    table = replace(whole.table, rows=lambda: islice(whole.table.rows(), limit))
    return Source.of(table, whole.columns, whole.longest, progress)


def _examples(order: Order, job: Job, source: Source, guard: Guard) -> Examples | None:
    if not order.examples:
        return None
    with open_table(guard.readable(guard.locate(order.examples)), order.examples, Hints("input")) as (table, _):
        return Examples(table, job, source)


def _corrections(examples: Examples, digest: str, order: Order, guard: Guard, own: Store, state_dir: Path) -> list[int]:
    if own.identity.get("examples") == digest:
        return own.corrections
    path = guard.readable(guard.locate(str(order.examples)))
    return examples.corrections(likely_origins(state_dir, path, digest, own))


def _room(model: Model) -> int:
    return model.context * _EXAMPLE_BYTES_FOR_A_TOKEN if isinstance(model, LocalModel) else MAX_ROW_CHARS


def _results_in(output: Path, order: Order, job: Job, source: Source, method: Method) -> Results:
    # If the input has changed too much for the output to be matched with it, its rows are simply done again.
    with suppress(GatewayError), open_table(output, order.output_path, Hints(header_row=1)) as (table, _):
        yield from example_tables.results(table, job, source, method.columns)


def _write(result: Output, runner: Runner, store: Store, summary: Summary) -> tuple[int, int]:
    """The tokens that Claude was spared reading and writing. Rows that an earlier output had were credited then."""
    before = store.written
    if before and runner.fresh < summary.total:
        summary.notes.append(f"New rows: {runner.fresh:,}. The others were kept from before.")
    result.write(runner, store, summary)
    share = min(1, max(summary.done - before, runner.fresh) / max(1, summary.done))
    return savings.tokens_in(round(result.bytes_read * share)), savings.tokens_in(round(result.bytes_written * share))


def _seconds_left(summary: Summary, runner: Runner, progress: Progress, *, is_whole: bool) -> float | None:
    """For the rest of the input. Loading the model is left out, since it is not done again."""
    pace = progress.paces.get("rows")
    if not (pace and runner.fresh) or (is_whole and not summary.is_part):
        return None
    rest = (summary.input_rows or 0) - summary.total if is_whole else summary.total - runner.done
    return round(pace.seconds_for(rest) or rest * (time.monotonic() - pace.began) / runner.fresh, 1)


def _method(job: Job, window: Window, model: Model, prefix: Prefix, progress: Progress) -> Method:
    if job.labels and isinstance(model, LocalModel):
        return Labelling(job, window.dispatcher, model, prefix, Listener(progress.say))
    kind = GeneratedLabel if job.labels else FreeText if job.schema is None else Extraction
    return kind(job, window.dispatcher, model, prefix, progress.say)


def _identity(job: Job, source: Source, digest: str, model: Model) -> dict[str, str]:
    """Everything that a row's outcome depends on, under the name by which a change is reported."""
    weights = model.fingerprint if isinstance(model, LocalModel) else (model.url, model.served_name)
    given = {name: value for name, value in asdict(job).items() if name != "known"}
    parts = given | {"input": digest, "column": source.column, "model": (model.name, weights)}
    return {name: key_of(json.dumps(value)).hex() for name, value in parts.items()}


def _portable(order: Order, guard: Guard, model: Model) -> Order:
    """The same order, from any folder and any window."""
    return replace(
        order,
        input_path=STDIN if order.input_path == STDIN else str(guard.locate(order.input_path)),
        base=order.base or str(guard.base),
        output_path=str(guard.locate(order.output_path)),
        examples=order.examples and str(guard.locate(order.examples)),
        model=model.name,
        restart=False,
    )
