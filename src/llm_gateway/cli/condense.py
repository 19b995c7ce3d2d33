"""`llm-gateway condense`."""

import click

from .. import settings
from ..tasks.condense import turn_off, turn_on


@click.command()
@click.argument("state", type=click.Choice(["on", "off"]))
def condense(state: str) -> None:
    """Show Claude a digest in place of the long output of its builds and tests.

    This sets a shell prefix in Claude Code's settings.json. `off` restores the settings.
    """
    click.echo((turn_on if state == "on" else turn_off)(settings.load()))
