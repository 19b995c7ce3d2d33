"""`llm-gateway read`."""

import asyncio

import click

from ..files.guard import Guard
from ..tasks import read as task
from ..tasks.window import Window
from .common import json_option, standard_input
from .counting import counted
from .display import showing_progress
from .examples import WithExamples
from .printing import show, show_json


@click.command(
    cls=WithExamples,
    examples={
        "Find out why a build failed": 'make 2>&1 | llm-gateway read "Why did it fail?" -',
        "Search source code and its manual": "llm-gateway read \"Where is the retry limit set?\" src 'docs/**/*.md'",
    },
)
@click.argument("question", help="What you want to know. It helps to use the files' own words.")
@click.argument("paths", nargs=-1, required=True, help="Files, folders or quoted globs. Use - for standard input.")
@click.option("--model", metavar="NAME", help="Use this model for --thorough.")
@click.option("--max-chars", default=6000, show_default=True, help="The most characters to print.")
@click.option("--thorough", is_flag=True, help="Have the chat model read everything and pick lines too. This is slow.")
@json_option
@counted("read")
def read(
    question: str, paths: tuple[str, ...], model: str | None, max_chars: int, thorough: bool, as_json: bool
) -> None:
    """Show the passages in files that answer a question.

    It searches logs, source code and documents (PDF, Word, Excel, HTML and notebooks) by words and by meaning. The best
    passages are copied out, with their paths and line numbers. Secrets are masked.
    """
    query = task.Query(question, paths, max_chars, thorough, model)
    stdin = standard_input() if "-" in paths else None
    with showing_progress() as display:
        result = asyncio.run(task.read(Window(), query, Guard.for_terminal(), display.progress, stdin))
    if as_json:
        show_json(result)
    else:
        show(result.text)
