"""One instruction over every row of a file, into another."""

import asyncio
import shlex
import time
from contextlib import ExitStack, suppress
from io import BufferedReader

from ..batch.generation import Extraction, FreeText, GeneratedLabel
from ..batch.grounding import Grounding
from ..batch.job import Job, Method
from ..batch.labelling import Labelling
from ..batch.order import Order
from ..batch.output import Output
from ..batch.plan import Plan
from ..batch.prefix import Prefix
from ..batch.runner import Runner
from ..batch.shortcut.blocks import Shortcut
from ..batch.site import Site
from ..batch.store import Store, open_store, tidy
from ..batch.summary import Summary
from ..claude.program import command
from ..errors import GatewayError
from ..files.guard import Guard
from ..inference.completion import Listener
from ..inference.dispatch import Dispatcher
from ..ledger import savings
from ..models.model import LocalModel, Model
from ..progress import Progress
from .window import Window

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
    state_dir = window.settings.state_dir
    site = Site(order, model, guard, state_dir, progress)
    output = site.output()
    with window.recording("batch", model) as entry, ExitStack() as files:
        await progress.in_thread(lambda: tidy(state_dir))
        store = files.enter_context(open_store(state_dir, output, order.output_path))
        plan = await progress.in_thread(lambda: Plan(site, store, stdin, files))
        job, source, summary = plan.job, plan.source, plan.summary
        summary.request_id = entry.id
        prefix = Prefix(window.dispatcher, model, entry.usage)
        dispatcher = window.dispatcher.withholding(plan.withheld.known) if plan.withheld else window.dispatcher
        method = _method(job, dispatcher, model, prefix, store, progress)
        if earlier := await progress.in_thread(lambda: plan.begin(method, output)):
            entry.reply, entry.remark = savings.tokens(earlier.text), "repeat, no credit"
            return earlier

        runner = Runner(store, source.total, progress)
        role = site.classifier_role
        shortcut = Shortcut(job, window.settings, store, is_weak=role == "leading") if role else None
        is_whole = False
        with suppress(TimeoutError):
            async with asyncio.timeout(None if seconds is None else seconds - (time.monotonic() - started)):
                await runner.run(source.texts(), method, shortcut)
                is_whole = True
        summary.seconds = max(0.01, round(time.monotonic() - started, 2))
        summary.rows_per_second = round(min(runner.fresh, source.total) / summary.seconds, 1)
        summary.notes += shortcut.notes if shortcut else []
        if prefix.is_reread:
            summary.notes.append(_UNCACHED)
        summary.seconds_left = _seconds_left(summary, runner, progress, is_whole=is_whole)
        if is_whole:
            result = Output(output, source, method.columns, is_labelled=bool(job.labels), progress=progress)
            result.grounding = Grounding(job.schema) if job.schema else None
            result.withheld = plan.withheld
            entry.credit = await progress.in_thread(lambda: _write(result, runner, store, summary, job))
        else:
            summary.done = runner.done
            summary.command = shlex.join([*command(), "batch", "--resume", "-o", str(output)])
        entry.reply = savings.tokens(summary.text)
        return summary


def interrupted(window: Window, output_path: str, guard: Guard) -> Order:
    """The order of the last run that was to write this output."""
    with open_store(window.settings.state_dir, guard.output(output_path), output_path) as store:
        if not store.order:
            raise GatewayError(f"No batch has been started for {output_path}. Give its instruction and input.")
        return Order(**store.order)


def _write(result: Output, runner: Runner, store: Store, summary: Summary, job: Job) -> savings.Credit:
    """Also what that spares Claude, which would have read the rows and written their results."""
    if store.written and runner.fresh < summary.total:
        summary.notes.append(f"New rows: {runner.fresh:,}. The others were kept from before.")
    summary.labels = dict.fromkeys(job.labels, 0)
    result.write(runner, store, summary)
    # A trial, a reworded instruction and a restart are all the same job, which Claude would have done once.
    same = ("batch", next(iter(result.source.texts()), ""), sorted(job.labels), list(result.columns))
    return savings.by_hand(2, result.bytes_read, result.bytes_written, same) if result.bytes_read else savings.Credit()


def _seconds_left(summary: Summary, runner: Runner, progress: Progress, *, is_whole: bool) -> float | None:
    """For the rest of the input. Loading the model is left out, since it is not done again."""
    pace = progress.paces.get("rows")
    if not (pace and runner.fresh) or (is_whole and not summary.is_part):
        return None
    rest = (summary.input_rows or 0) - summary.total if is_whole else summary.total - runner.done
    return round(pace.seconds_for(rest) or rest * (time.monotonic() - pace.began) / runner.fresh, 1)


def _method(job: Job, dispatcher: Dispatcher, model: Model, prefix: Prefix, store: Store, progress: Progress) -> Method:
    if job.labels and isinstance(model, LocalModel):
        return Labelling(job, dispatcher, model, prefix, Listener(progress.say), store)
    kind = GeneratedLabel if job.labels else FreeText if job.schema is None else Extraction
    return kind(job, dispatcher, model, prefix, progress.say)
