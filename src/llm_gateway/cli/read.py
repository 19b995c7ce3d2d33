"""`llm-gateway read`."""

import asyncio

import click

from ..files.guard import Guard
from ..tasks import read as task
from ..tasks.window import Window
from .common import json_option, model_option, print_json, standard_input
from .display import showing_progress


@click.command()
@click.argument("question")
@click.argument("paths", nargs=-1, required=True)
@model_option
@click.option("--max-chars", default=6000, show_default=True, help="For the whole result.")
@click.option("--thorough", is_flag=True, help="Have the chat model pick lines too, which is slow.")
@json_option
def read(
    question: str, paths: tuple[str, ...], model: str | None, max_chars: int, thorough: bool, as_json: bool
) -> None:
    """Show the passages of files, folders or globs that answer a question. - is standard input."""
    query = task.Query(question, paths, max_chars, thorough, model)
    stdin = standard_input() if "-" in paths else None
    with showing_progress() as display:
        result = asyncio.run(task.read(Window(), query, Guard.for_terminal(), display.progress, stdin))
    if as_json:
        print_json(result)
    else:
        click.echo(result.text)
