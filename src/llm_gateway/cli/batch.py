"""`llm-gateway batch`."""

import asyncio
import json
import os
from typing import Any

import click

from ..batch.order import STDIN, Order, split_labels
from ..documents import loading
from ..errors import GatewayError, UsageError
from ..files.guard import Guard
from ..files.opening import open_file
from ..tasks import batch as task
from ..tasks.window import Window
from .common import json_option, model_option, standard_input
from .counting import counted
from .display import showing_progress
from .examples import WithExamples
from .printing import show, show_json

_SCHEMA_BYTES = 1_000_000


@click.command(
    cls=WithExamples,
    context_settings={"allow_extra_args": True},
    examples={
        "Label each row": 'llm-gateway batch "Classify the message." messages.csv -o labelled.csv \\\n'
        "  --column text --labels refund,delivery,other",
        "Try an instruction on ten rows": 'llm-gateway batch "Summarise it." messages.csv -o trial.csv --limit 10',
        "Finish an interrupted run": "llm-gateway batch --resume -o labelled.csv",
    },
)
@click.argument("instruction", required=False, help="What the model is to do with each row.")
@click.argument(
    "input_path",
    metavar="[INPUT]",
    required=False,
    help="A CSV, TSV, XLSX, JSON Lines, JSON or text file, or - for standard input. "
    "In a folder or a quoted glob, each file is one row.",
)
@click.option("--output", "-o", required=True, metavar="FILE", help="The .csv, .tsv, .jsonl or .xlsx to write.")
@click.option("--labels", metavar="A,B,C", help="Give each row one of these labels.")
@click.option("--schema", metavar="FILE|JSON", help="Extract the fields of this JSON Schema from each row.")
@click.option("--column", metavar="NAME", multiple=True, help="Show the model only this column. May be repeated.")
@click.option("--header-row", type=int, metavar="N", help="The number of the row with the headings, or 0 if none.")
@click.option(
    "--examples",
    metavar="FILE",
    help="Right answers to follow: an output that you corrected, or a table with the columns input and output.",
)
@click.option("--limit", type=int, metavar="N", help="Try the first N rows. A later run does not redo them.")
@click.option(
    "--every-row/--shortcut",
    default=None,
    help="Have the chat model label every row, or let a faster classifier do most of them. "
    "The default is every row, except with tiny.",
)
@model_option
@click.option("--restart", is_flag=True, help="Discard the earlier run for this output, and start again.")
@click.option("--resume", is_flag=True, help="Finish the earlier run for this output. Give only -o with it.")
@json_option
@counted("batch")
def batch(
    instruction: str | None,
    input_path: str | None,
    output: str,
    labels: str | None,
    schema: str | None,
    column: tuple[str, ...],
    header_row: int | None,
    examples: str | None,
    limit: int | None,
    every_row: bool | None,
    model: str | None,
    restart: bool,
    resume: bool,
    as_json: bool,
) -> None:
    """Run one instruction on every row of a table, and save the results.

    Each row gets a label with --labels, extracted fields with --schema, or else free text. A summary is printed, with
    the rows that you should check.

    If a run is interrupted, the same command goes on where it stopped. Piped input must be piped in again.
    """
    if click.get_current_context().args:
        raise click.UsageError("Give one INSTRUCTION and one INPUT. Put quotes around each, a glob too: 'notes/*.md'.")
    window, guard = Window(), Guard.for_terminal()
    given = (instruction, labels, schema, column or None, examples, model, header_row, limit, every_row)
    if resume and not restart and all(each is None for each in given):
        order = task.interrupted(window, output, guard)
    elif instruction is not None and input_path is not None and not resume:
        names = None if labels is None else split_labels(labels)
        order = Order(
            instruction,
            input_path,
            output,
            labels=names,
            schema=_schema(schema, guard),
            column=column[0] if len(column) == 1 else list(column) or None,
            examples=examples,
            model=model,
            restart=restart,
            header_row=header_row,
            limit=limit,
            every_row=every_row,
        )
    else:
        raise click.UsageError("Give INSTRUCTION and INPUT, or else --resume with only the output.")
    stdin = standard_input() if order.input_path == STDIN else None
    try:
        with showing_progress() as display:
            summary = asyncio.run(task.batch(window, order, guard, display.progress, stdin=stdin))
    except KeyboardInterrupt:
        if stdin:
            show("The finished rows are kept. To go on, pipe the same input into the same command.", err=True)
        raise
    if as_json:
        show_json(summary)
    else:
        show(summary.text)


def _schema(given: str | None, guard: Guard) -> dict[str, Any] | None:
    if given is None:
        return None
    is_inline = given.lstrip().startswith(("{", "[")) and not os.path.exists(given)
    try:
        if isinstance(schema := json.loads(given if is_inline else _text_of(given, guard)), dict):
            return schema
        raise ValueError("it is not a JSON object")
    except GatewayError as error:
        raise UsageError(f"The schema cannot be read: {error}") from error
    except (ValueError, RecursionError) as error:
        if is_inline:
            raise UsageError(f"The schema cannot be read: {error}. Give JSON, in single quotes.") from error
        raise UsageError(f"The schema {given} cannot be read: {error}.") from error


def _text_of(name: str, guard: Guard) -> str:
    with open_file(guard.readable(guard.locate(name)), name) as file:
        return loading.whole(file, name, _SCHEMA_BYTES, is_masked=False, is_raw=True).text
