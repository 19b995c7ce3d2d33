"""`llm-gateway pull`."""

import click

from .. import settings
from ..install import pull as pulling
from ..sizes import human
from .display import showing_progress


@click.command()
@click.argument("model")
def pull(model: str) -> None:
    """Download e2b, e4b, 12b, tiny, or OWNER/REPO:FILE-OR-QUANT from Hugging Face."""
    with showing_progress() as display:
        download = pulling.of_name(settings.load(), model, display.progress)
    if download.unchecked:
        click.echo(f"The file was not compared with its source: {download.unchecked}", err=True)
    if not download.model.is_present:
        click.echo(f"Downloading {download.description} ({human(download.size)})", err=True)
        with showing_progress() as display:
            download.run(display.progress)
    click.echo(f"{download.model.name} is installed: {download.model.path}")
