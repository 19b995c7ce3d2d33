"""`llm-gateway supervise`."""

import asyncio

import click

from llm_gateway_supervisor import foreground

from .. import settings
from ..engine import launch
from ..errors import UsageError
from ..models import catalog
from ..models.model import RemoteModel
from .common import model_option


@click.command()
@model_option
def supervise(model: str | None) -> None:
    """Run the daemon in the foreground, with a model kept loaded."""

    async def run() -> None:
        chosen = settings.load()
        resident = catalog.find(chosen, model or chosen.model)
        if isinstance(resident, RemoteModel):
            raise UsageError(f"{resident.name} runs at {resident.url}. Give --model a GGUF to keep loaded.")
        await foreground.supervise(chosen.daemon, await launch.plan(chosen, resident))

    asyncio.run(run())
