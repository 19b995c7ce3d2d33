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
from .examples import WithExamples


@click.command(
    cls=WithExamples,
    examples={
        "Keep the default model loaded": "llm-gateway supervise",
        "Keep another one loaded": "llm-gateway supervise --model tiny",
    },
)
@model_option
def supervise(model: str | None) -> None:
    """Keep a model loaded until this command is ended.

    This runs the daemon, which starts and watches llama-server, in the foreground. It normally starts by itself, so you
    need this only for a service manager such as systemd, or to spare the first call the wait for the model.
    """

    async def run() -> None:
        chosen = settings.load()
        resident = catalog.find(chosen, model or chosen.model)
        if isinstance(resident, RemoteModel):
            raise UsageError(f"{resident.name} runs at {resident.url}. Give --model a GGUF to keep loaded.")
        await foreground.supervise(chosen.daemon, await launch.plan(chosen, resident))

    asyncio.run(run())
