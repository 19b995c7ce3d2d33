"""`llm-gateway setup`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ..errors import GatewayError
from ..install.dialogue import Dialogue
from ..progress import Progress
from ..tasks.setup import Options, Setup
from .display import showing_progress
from .examples import WithExamples
from .printing import show


@click.command(
    cls=WithExamples,
    examples={
        "Install with the default model, Gemma 4 E2B": "llm-gateway setup",
        "Try it with a small model, and leave Claude Code alone": "llm-gateway setup --model tiny --no-register --yes",
    },
)
@click.option("--model", metavar="NAME", help="Install this model, and make it the default.")
@click.option(
    "--build",
    is_flag=False,
    flag_value="",
    metavar="[SOURCE]",
    help="Compile llama-server, from your llama.cpp folder if given.",
)
@click.option("--no-build", is_flag=True, help="Never compile llama-server.")
@click.option("--no-register", is_flag=True, help="Change nothing in Claude Code.")
@click.option("--no-condense", is_flag=True, help="Do not turn on condensing.")
@click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
def setup(
    model: str | None, build: str | None, no_build: bool, no_register: bool, no_condense: bool, yes: bool
) -> None:
    """Install llama-server and the models, and connect Claude Code.

    It registers the MCP server, turns on condensing (see `condense`), and ends with a test question. It asks before it
    downloads anything. Run it again at any time: it changes only what is missing.
    """
    if build is not None and no_build:
        raise click.UsageError("Give --build or --no-build, not both.")
    can_ask = sys.stdin is not None and sys.stdin.isatty() and not yes

    def consent(question: str) -> None:
        if can_ask:
            click.confirm(question, default=True, abort=True, err=True)
        elif not yes:
            raise GatewayError(f"{question} There is no terminal to ask on. Run the command again with --yes.")

    @contextmanager
    def working() -> Iterator[Progress]:
        with showing_progress() as display:
            yield display.progress

    source = Path(build).expanduser().resolve() if build else None
    options = Options(model, not no_build, build is not None, source, not no_register, not (no_register or no_condense))
    Setup(options, Dialogue(show, consent, lambda q: can_ask and click.confirm(q, err=True), working)).run()
