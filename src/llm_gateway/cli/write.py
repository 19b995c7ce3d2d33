"""`llm-gateway write`."""

import asyncio

import click

from ..files.guard import Guard
from ..tasks import write as task
from ..tasks.window import Window
from ..writing.commission import EACH, MERGE, Commission
from .common import is_input_piped, json_option, model_option, standard_input
from .counting import counted
from .display import showing_progress
from .examples import WithExamples
from .printing import show, show_json


@click.command(
    cls=WithExamples,
    examples={
        "Translate a document in parts": 'llm-gateway write "Translate into German." guide.md -o de.md --split each',
        "Summarise a long one": 'llm-gateway write "Summarise this." report.pdf -o summary.md --split merge',
        "Make test data": 'llm-gateway write "Make 5 test users, with name and email." -o users.json',
    },
)
@click.argument("instruction", help="What the model is to write.")
@click.argument(
    "paths",
    nargs=-1,
    help="Files, folders or quoted globs to work from. Piped text is used for -, or if none is named.",
)
@click.option("--output", "-o", required=True, metavar="FILE", help="The new file. An existing one is never replaced.")
@click.option(
    "--split",
    type=click.Choice([EACH, MERGE], case_sensitive=False),
    help="Work in parts. `each` joins their results in order, and `merge` combines them into one text.",
)
@model_option
@json_option
@counted("write")
def write(
    instruction: str, paths: tuple[str, ...], output: str, split: str | None, model: str | None, as_json: bool
) -> None:
    """Have the local model write a new file, from an instruction and other files.

    Input that is too long for the model needs --split. If such a run is interrupted, the same command goes on where it
    stopped.
    """
    if not paths and is_input_piped():
        paths = ("-",)
    commission = Commission(instruction, output, paths, split, model)
    stdin = standard_input() if "-" in paths else None
    with showing_progress() as display:
        result = asyncio.run(task.write(Window(), commission, Guard.for_terminal(), display.progress, stdin))
    if as_json:
        show_json(result)
    else:
        show(result.text)
