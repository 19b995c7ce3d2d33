"""`llm-gateway setup`."""

import click

from .. import binary, catalog, settings
from ..errors import GatewayError
from ..sizes import human
from .display import showing_progress


@click.command()
@click.option("--model", metavar="NAME", help="The model to install, and to use from now on.")
@click.option("--no-build", is_flag=True, help="Never compile the engine.")
@click.option("--no-register", is_flag=True, help="Leave Claude Code alone.")
@click.option("--yes", "-y", is_flag=True, help="Download without asking.")
def setup(model: str | None, no_build: bool, no_register: bool, yes: bool) -> None:
    """Install the engine and a model. Changes only what is missing."""
    from ..install import prebuilt, pull

    current = settings.load()
    chosen = catalog.find(current, model or current.model)
    try:
        binary.find(current)
    except GatewayError:
        engine = prebuilt.plan()
        click.echo(f"Downloading {engine.build} ({human(engine.size)})", err=True)
        with showing_progress() as display:
            engine.install(binary.prebuilt_dir(current), display.progress)
    if not chosen.path.exists():
        download = pull.plan(chosen)
        click.echo(f"Downloading {chosen.name} ({human(download.size)})", err=True)
        with showing_progress() as display:
            download.run(display.progress)
    if model:
        settings.save(model=chosen.name)
    click.echo(f"Engine: {binary.find(current).path}\nModel: {chosen.path}")
