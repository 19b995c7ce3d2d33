"""The group of commands, and how any of them fails."""

import gc
import sys
from importlib import import_module
from typing import Any

import click

from llm_gateway_supervisor.errors import SupervisorError

from .. import __version__
from ..errors import GatewayError, UsageError
from .examples import WithExamples

# Each is the function of that name, in the module of that name. Only the one that runs is imported, so that it starts
# at once. Hence the summaries stand here.
COMMANDS = {
    "setup": "Install llama-server and the models, and connect Claude Code.",
    "pull": "Download a model.",
    "models": "List the chat models.",
    "doctor": "Check the installation.",
    "ask": "Ask the local model.",
    "read": "Show the passages in files that answer a question.",
    "overview": "Say what is in files.",
    "batch": "Run an instruction on every row of a table.",
    "write": "Have the local model write a new file.",
    "run": "Run a command, and print only the lines that matter.",
    "condense": "Shorten the output of Claude Code's builds and tests.",
    "stats": "Show use and savings.",
    "status": "Show which model is loaded.",
    "stop": "Unload the model.",
    "serve": "Run the MCP server. Claude Code does this by itself.",
    "supervise": "Keep a model loaded, in the foreground.",
}


class _Gateway(WithExamples, click.Group):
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
            from .printing import show

            show(f"Error: {error}", err=True)
            sys.exit(2 if isinstance(error, UsageError) else 1)


@click.group(
    cls=_Gateway,
    context_settings={"help_option_names": ["-h", "--help"]},
    examples={
        "Install what is missing, and connect Claude Code": "llm-gateway setup",
        "Learn about a command": "llm-gateway read --help",
    },
)
@click.version_option(__version__)
def gateway() -> None:
    """Save Claude Code's tokens by doing bulk work on your own machine.

    It finds what matters in big files and long command output, and has a local model label rows, write files and answer
    questions. Claude uses it over MCP, and you can run the same jobs with the commands below.
    """
