"""`llm-gateway condense`."""

import click

from .. import settings
from ..tasks.condense import turn_off, turn_on
from .examples import WithExamples
from .printing import show


@click.command(
    cls=WithExamples,
    examples={
        "Give Claude digests": "llm-gateway condense on",
        "Put Claude Code's settings back as they were": "llm-gateway condense off",
    },
)
@click.argument("state", type=click.Choice(["on", "off"]), help="Whether long output is to be condensed.")
def condense(state: str) -> None:
    """Turn condensing on or off for the commands that Claude Code runs.

    With it on, Claude sees long output without its passed tests and progress. Of a failure that Claude Code would cut,
    it sees the causes. This changes Claude Code's settings.json, so restart Claude Code afterwards.
    """
    show((turn_on if state == "on" else turn_off)(settings.load()))
