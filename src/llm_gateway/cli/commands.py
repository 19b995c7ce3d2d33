"""The group of commands, and how any of them fails."""

import gc
import sys
from importlib import import_module
from typing import Any

import click

from llm_gateway_supervisor.errors import SupervisorError

from .. import __version__
from ..errors import GatewayError, UsageError

# Each is the function of that name, in the module of that name. Only the one that runs is imported, so that it starts
# at once. Hence the summaries stand here.
COMMANDS = {
    "setup": "Install an engine and a model, and connect Claude Code.",
    "pull": "Download a model.",
    "models": "List the models.",
    "doctor": "Check the installation.",
    "ask": "Ask the local model.",
    "read": "Find the answer to a question in files.",
    "overview": "Say what is in files, by counting.",
    "batch": "Run an instruction on every row of a table.",
    "write": "Have the local model write a new file.",
    "run": "Run a command, and print a digest of long output.",
    "condense": "Turn digests of Claude Code's long command output on or off.",
    "stats": "Show use and savings.",
    "status": "Show what is loaded.",
    "stop": "End the daemon and unload the model.",
    "serve": "Speak MCP. This is what Claude Code runs.",
    "supervise": "Run the daemon in the foreground.",
}


class _Gateway(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # Modules live as long as the process. Searching them for garbage, now and at exit, takes tens of milliseconds.
        gc.disable()
        try:
            command: click.Command = getattr(import_module(f".{cmd_name}", __package__), cmd_name)
        finally:
            gc.freeze()
            gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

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
