"""`llm-gateway status`."""

import asyncio

import click

from llm_gateway_supervisor import client

from .. import settings
from ..tasks.status import describe
from .common import json_option
from .examples import WithExamples
from .printing import show, show_json


@click.command(
    cls=WithExamples,
    examples={"See whether a model is loaded": "llm-gateway status"},
)
@json_option
def status(as_json: bool) -> None:
    """Show which model is loaded, and where the logs are.

    The sidecar is the running llama-server, which holds the model. The daemon is the background process that starts and
    watches it. This command starts neither.
    """
    config = settings.load().daemon
    state = asyncio.run(client.status(config))
    if as_json:
        show_json(state)
        return
    show(f"sidecar  {describe(state)}" + (f", pid {state.sidecar_pid}" if state.sidecar_pid else ""))
    if state.daemon_pid:
        idle = f"{state.idle_seconds:g} s" if state.idle_seconds else "never"
        origin = "run by hand" if state.by_hand else "autostarted"
        show(f"daemon   pid {state.daemon_pid}, {origin}, port {state.wanted_port}, idle time {idle}")
    show(f"logs     {config.state_dir}")
