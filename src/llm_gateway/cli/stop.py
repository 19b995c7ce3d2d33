"""`llm-gateway stop`."""

import asyncio

import click

from llm_gateway_supervisor import client

from .. import settings
from .examples import WithExamples
from .printing import show


@click.command(
    cls=WithExamples,
    examples={"Free the model's memory now": "llm-gateway stop"},
)
def stop() -> None:
    """Unload the model, and end the background process that keeps it loaded.

    The next call that needs a model starts both again.
    """
    show("Stopped." if asyncio.run(client.stop(settings.load().daemon)) else "Nothing was running.")
