"""The commands that run, show and end our processes."""

import asyncio

import click

from llm_gateway_supervisor import client

from .. import settings
from ..errors import UsageError
from ..models.model import RemoteModel
from ..tasks.status import describe
from .common import json_option, model_option, open_window, print_json


@click.command()
def serve() -> None:
    """Speak MCP on standard input and output. This is what Claude Code runs."""
    from ..server import build

    build(open_window()).run()


@click.command()
@model_option
def supervise(model: str | None) -> None:
    """Run the daemon in the foreground, with a model kept loaded."""
    from llm_gateway_supervisor import foreground

    from ..engine import launch
    from ..models import catalog

    async def run() -> None:
        chosen = settings.load()
        resident = catalog.find(chosen, model or chosen.model)
        if isinstance(resident, RemoteModel):
            raise UsageError(f"{resident.name} runs at {resident.url}. Give --model a GGUF to keep loaded.")
        await foreground.supervise(chosen.daemon, await launch.plan(chosen, resident))

    asyncio.run(run())


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show what is loaded. Starts nothing."""
    config = settings.load().daemon
    state = asyncio.run(client.status(config))
    if as_json:
        print_json(state)
        return
    click.echo(f"sidecar  {describe(state)}" + (f", pid {state.sidecar_pid}" if state.sidecar_pid else ""))
    if state.daemon_pid:
        idle = f"{state.idle_seconds:g} s" if state.idle_seconds else "never"
        origin = "run by hand" if state.by_hand else "autostarted"
        click.echo(f"daemon   pid {state.daemon_pid}, {origin}, port {state.wanted_port}, idle time {idle}")
    click.echo(f"logs     {config.state_dir}")


@click.command()
def stop() -> None:
    """End the daemon and unload the model."""
    click.echo("Stopped." if asyncio.run(client.stop(settings.load().daemon)) else "Nothing was running.")
