"""The commands that install things, and check what is installed."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from .. import settings
from ..errors import GatewayError
from ..progress import Progress
from ..sizes import human
from .common import json_option, open_window, print_json
from .display import showing_progress


@click.command()
@click.option("--model", metavar="NAME", help="The model to install, and to use from now on.")
@click.option(
    "--build", is_flag=False, flag_value="", metavar="[SOURCE]", help="Compile the engine, from a checkout if named."
)
@click.option("--no-build", is_flag=True, help="Never compile the engine.")
@click.option("--no-register", is_flag=True, help="Leave Claude Code alone.")
@click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
def setup(model: str | None, build: str | None, no_build: bool, no_register: bool, yes: bool) -> None:
    """Install an engine and a model, register with Claude Code, and ask a test question."""
    from ..install.dialogue import Dialogue
    from ..tasks.setup import Options, Setup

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
    options = Options(model, not no_build, build is not None, source, not no_register)
    Setup(options, Dialogue(click.echo, consent, lambda q: can_ask and click.confirm(q, err=True), working)).run()


@click.command()
@click.argument("model")
def pull(model: str) -> None:
    """Download e2b, e4b, 12b, tiny, or OWNER/REPO:FILE-OR-QUANT from Hugging Face."""
    from ..install import pull as pulling

    with showing_progress() as display:
        download = pulling.of_name(settings.load(), model, display.progress)
    if download.unchecked:
        click.echo(f"The file was not compared with its source: {download.unchecked}", err=True)
    if not download.model.is_present:
        click.echo(f"Downloading {download.description} ({human(download.size)})", err=True)
        with showing_progress() as display:
            download.run(display.progress)
    click.echo(f"{download.model.name} is installed: {download.model.path}")


@click.command()
@json_option
def models(as_json: bool) -> None:
    """List the models, and whether each is present and fits the GPU."""
    from ..tasks.models import listing
    from .tables import print_table

    rows = listing(settings.load())
    if as_json:
        print_json(rows)
        return
    words = {True: "yes", False: "no", None: "-"}
    print_table(
        ["Model", "Present", "Size", "Context", "Fits the GPU"],
        [
            [
                row.name + (" (default)" if row.default else ""),
                row.url or words[row.present],
                human(row.size) if row.size else "-",
                row.context,
                words[row.fits_gpu],
            ]
            for row in rows
        ],
    )


@click.command()
@click.option("--report", "as_report", is_flag=True, help="Load and time the model, and print a text for a bug report.")
@json_option
def doctor(as_report: bool, as_json: bool) -> None:
    """Check the installation, and give the fix for whatever is wrong."""
    from ..tasks.bug_report import report
    from ..tasks.doctor import examine

    if as_report:
        if as_json:
            raise click.UsageError("Give --report or --json, not both.")
        with showing_progress() as display:
            text = asyncio.run(report(open_window(), display.progress))
        click.echo(text)
        return
    checks = asyncio.run(examine(open_window()))
    healthy = all(check.status != "fail" for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": checks})
    else:
        for check in checks:
            click.secho(str(check), fg={"fail": "red", "warn": "yellow"}.get(check.status))
    sys.exit(0 if healthy else 1)
