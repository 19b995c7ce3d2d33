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


@click.command()
@click.option("--model", metavar="NAME", help="The model to install, and to use from now on.")
@click.option(
    "--build", is_flag=False, flag_value="", metavar="[SOURCE]", help="Compile the engine, from a checkout if named."
)
@click.option("--no-build", is_flag=True, help="Never compile the engine.")
@click.option("--no-register", is_flag=True, help="Leave Claude Code alone.")
@click.option("--no-condense", is_flag=True, help="Leave the output of Claude Code's commands alone.")
@click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
def setup(
    model: str | None, build: str | None, no_build: bool, no_register: bool, no_condense: bool, yes: bool
) -> None:
    """Install an engine and a model, register with Claude Code, and ask a test question."""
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
    Setup(options, Dialogue(click.echo, consent, lambda q: can_ask and click.confirm(q, err=True), working)).run()
