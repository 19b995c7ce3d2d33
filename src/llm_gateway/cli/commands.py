"""The group of commands, and how any of them fails."""

import sys
from typing import Any

import click

from llm_gateway_supervisor.errors import SupervisorError

from .. import __version__
from ..errors import GatewayError, UsageError
from . import ask, batch, daemon, install, read, stats


class _Gateway(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly.
        except (GatewayError, SupervisorError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=_Gateway, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def gateway() -> None:
    """Hand Claude Code's work to a local model. Start with `llm-gateway setup`."""


for command in (
    *(install.setup, install.pull, install.models, install.doctor),
    *(ask.ask, read.read, batch.batch, stats.stats),
    *(daemon.serve, daemon.supervise, daemon.status, daemon.stop),
):
    gateway.add_command(command)
