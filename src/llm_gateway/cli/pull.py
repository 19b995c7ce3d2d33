"""`llm-gateway pull`."""

import click

from .. import settings
from ..install import pull as pulling
from ..install.embedding_pull import EmbeddingPull
from ..models import embedding
from ..sizes import human
from .display import showing_progress


@click.command()
@click.argument("model")
def pull(model: str) -> None:
    """Download e2b, e4b, 12b, tiny, embeddings, or OWNER/REPO:FILE-OR-QUANT from Hugging Face."""
    if model.casefold() == embedding.NAME:
        _pull_embeddings()
    else:
        _pull_chat_model(model)


def _pull_embeddings() -> None:
    download = EmbeddingPull(embedding.folder_of(settings.load()))
    if download.size:
        _run(download)
    click.echo(f"{embedding.NAME} is installed: {download.folder}")


def _pull_chat_model(model: str) -> None:
    with showing_progress() as display:
        download = pulling.of_name(settings.load(), model, display.progress)
    if download.unchecked:
        click.echo(f"The file was not compared with its source: {download.unchecked}", err=True)
    if not download.model.is_present:
        _run(download)
    click.echo(f"{download.model.name} is installed: {download.model.path}")


def _run(download: pulling.Pull | EmbeddingPull) -> None:
    click.echo(f"Downloading {download.description} ({human(download.size)})", err=True)
    with showing_progress() as display:
        download.run(display.progress)
