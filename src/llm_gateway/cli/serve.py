"""`llm-gateway serve`."""

import click

from ..server import build
from ..tasks.window import Window


@click.command()
def serve() -> None:
    """Speak MCP on standard input and output. This is what Claude Code runs."""
    build(Window()).run()
