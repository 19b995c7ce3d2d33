"""`llm-gateway overview`."""

import asyncio

import click

from ..files.guard import Guard
from ..tasks import overview as task
from ..tasks.window import Window
from .common import json_option, standard_input
from .counting import counted
from .display import showing_progress
from .examples import WithExamples
from .printing import show, show_json


@click.command(
    cls=WithExamples,
    examples={
        "See a log's commonest errors": "llm-gateway overview server.log",
        "Get a map of a codebase": "llm-gateway overview src --max-chars 12000",
        "See what the last commits changed": "git log -p -20 | llm-gateway overview -",
    },
)
@click.argument("paths", nargs=-1, required=True, help="Files, folders or quoted globs. Use - for standard input.")
@click.option("--max-chars", default=6000, show_default=True, help="The most characters to print.")
@json_option
@counted("read")
def overview(paths: tuple[str, ...], max_chars: int, as_json: bool) -> None:
    """Say in short what is in files.

    You get a log's kinds of message with their counts, the definitions in code, a document's headings, the files of a
    diff, or a table's fields. No model runs.
    """
    stdin = standard_input() if "-" in paths else None
    with showing_progress() as display:
        result = asyncio.run(task.overview(Window(), paths, max_chars, Guard.for_terminal(), display.progress, stdin))
    if as_json:
        show_json(result)
    else:
        show(result.text)
