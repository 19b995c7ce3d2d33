"""`llm-gateway stop`."""

import asyncio

import click

from llm_gateway_supervisor import client

from .. import settings


@click.command()
def stop() -> None:
    """End the daemon and unload the model."""
    click.echo("Stopped." if asyncio.run(client.stop(settings.load().daemon)) else "Nothing was running.")
