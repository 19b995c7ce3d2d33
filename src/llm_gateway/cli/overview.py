"""`llm-gateway overview`."""

import asyncio

import click

from ..files.guard import Guard
from ..tasks import overview as task
from ..tasks.window import Window
from .common import json_option, print_json, standard_input
from .display import showing_progress


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--max-chars", default=6000, show_default=True, help="For the whole result.")
@json_option
def overview(paths: tuple[str, ...], max_chars: int, as_json: bool) -> None:
    """Say what is in files, folders or globs: patterns, definitions, headings or fields. - is standard input."""
    stdin = standard_input() if "-" in paths else None
    with showing_progress() as display:
        result = asyncio.run(task.overview(Window(), paths, max_chars, Guard.for_terminal(), display.progress, stdin))
    if as_json:
        print_json(result)
    else:
        click.echo(result.text)
