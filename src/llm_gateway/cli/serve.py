"""`llm-gateway serve`."""

import click

from ..server import build
from ..tasks.window import Window
from .examples import WithExamples


@click.command(
    cls=WithExamples,
    examples={"Register with Claude Code by hand": "claude mcp add -s user local-llm -- llm-gateway serve"},
)
def serve() -> None:
    """Run the MCP server on standard input and output.

    Claude Code starts this by itself, once it is registered. You need it only to register by hand, or with another MCP
    client.
    """
    build(Window(over_mcp=True)).run()
