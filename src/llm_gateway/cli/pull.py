"""`llm-gateway pull`."""

import click

from .. import settings
from ..install import pull as pulling
from ..install.embedding_pull import EmbeddingPull
from ..models import embedding
from ..sizes import human
from .display import showing_progress
from .examples import WithExamples
from .printing import show


@click.command(
    cls=WithExamples,
    examples={
        "Get a small model for trying things out": "llm-gateway pull tiny",
        "Get the model with which `read` searches by meaning": "llm-gateway pull embeddings",
        "Get one quantisation from a GGUF repository": "llm-gateway pull bartowski/SmolLM2-135M-Instruct-GGUF:Q4_K_M",
    },
)
@click.argument(
    "model",
    help="One of e2b, e4b, 12b, tiny and embeddings. Or OWNER/REPO:FILE, "
    "where FILE is a file's name or a quantisation such as Q4_K_M.",
)
def pull(model: str) -> None:
    """Download a model from Hugging Face, and verify its checksum.

    An interrupted download goes on where it stopped. The default model stays as it is: `llm-gateway setup --model NAME`
    changes it.
    """
    if model.casefold() == embedding.NAME:
        _pull_embeddings()
    else:
        _pull_chat_model(model)


def _pull_embeddings() -> None:
    download = EmbeddingPull(embedding.folder_of(settings.load()))
    if download.size:
        _run(download)
    show(f"{embedding.NAME} is installed: {download.folder}")


def _pull_chat_model(model: str) -> None:
    with showing_progress() as display:
        download = pulling.of_name(settings.load(), model, display.progress)
    if download.unchecked:
        show(f"The file was not compared with its source: {download.unchecked}", err=True)
    if not download.model.is_present:
        _run(download)
    show(f"{download.model.name} is installed: {download.model.path}")


def _run(download: pulling.Pull | EmbeddingPull) -> None:
    show(f"Downloading {download.description} ({human(download.size)})", err=True)
    with showing_progress() as display:
        download.run(display.progress)
