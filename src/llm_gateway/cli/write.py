"""`llm-gateway write`."""

import asyncio

import click

from ..files.guard import Guard
from ..tasks import write as task
from ..tasks.window import Window
from ..writing.commission import EACH, MERGE, Commission
from .common import is_input_piped, json_option, model_option, print_json, standard_input
from .display import showing_progress


@click.command()
@click.argument("instruction")
@click.argument("paths", nargs=-1)
@click.option("--output", "-o", required=True, metavar="FILE", help="The new file. An existing one is never replaced.")
@click.option(
    "--split",
    type=click.Choice([EACH, MERGE], case_sensitive=False),
    help="For long input. each does it part by part and joins the results. merge combines the parts' results into one.",
)
@model_option
@json_option
def write(
    instruction: str, paths: tuple[str, ...], output: str, split: str | None, model: str | None, as_json: bool
) -> None:
    """Have the local model write a new file, from INSTRUCTION and any files, folders or globs.

    - is standard input, which is also used if something is piped in and no file is named. If a run with --split is
    interrupted, the same command goes on where it stopped.
    """
    if not paths and is_input_piped():
        paths = ("-",)
    commission = Commission(instruction, output, paths, split, model)
    stdin = standard_input() if "-" in paths else None
    with showing_progress() as display:
        result = asyncio.run(task.write(Window(), commission, Guard.for_terminal(), display.progress, stdin))
    if as_json:
        print_json(result)
    else:
        click.echo(result.text)
