"""`llm-gateway doctor`."""

import asyncio
import sys

import click

from ..tasks.bug_report import report
from ..tasks.doctor import examine
from ..tasks.window import Window
from .common import json_option
from .display import showing_progress
from .examples import WithExamples
from .printing import show, show_json


@click.command(
    cls=WithExamples,
    examples={
        "Find out why something does not work": "llm-gateway doctor",
        "Get a text to paste into a bug report": "llm-gateway doctor --report",
    },
)
@click.option("--report", "as_report", is_flag=True, help="Load and time the model, and print a text for a bug report.")
@json_option
def doctor(as_report: bool, as_json: bool) -> None:
    """Check the installation, and give the fix for whatever is wrong.

    It checks the settings, the models, llama-server, the GPU and the connection to Claude Code. WARN marks what works,
    but could work better. FAIL marks what does not work, and makes the exit status 1.
    """
    if as_report:
        if as_json:
            raise click.UsageError("Give --report or --json, not both.")
        with showing_progress() as display:
            text = asyncio.run(report(Window(), display.progress))
        show(text)
        return
    checks = asyncio.run(examine(Window()))
    healthy = all(check.status != "fail" for check in checks)
    if as_json:
        show_json({"ok": healthy, "checks": checks})
    else:
        for check in checks:
            show(str(check), colour={"fail": "red", "warn": "yellow"}.get(check.status))
    sys.exit(0 if healthy else 1)
