"""`llm-gateway stats`."""

import asyncio

import click

from ..tasks import stats as task
from ..tasks.window import Window
from .common import json_option, print_json
from .examples import WithExamples
from .tables import print_table

_RECENT_DAYS = 14
_BAR_WIDTH = 30


@click.command(
    cls=WithExamples,
    examples={"See the totals": "llm-gateway stats", "Get them for a program": "llm-gateway stats --json"},
)
@json_option
def stats(as_json: bool) -> None:
    """Show how much the gateway was used, and how many of Claude's tokens it saved.

    The saving is net: what the calls cost Claude is taken off, so it can be negative. The error rates come from
    Claude's own checks of the local model's answers.
    """
    result = asyncio.run(task.stats(Window()))
    if as_json:
        print_json({name: value for name, value in vars(result).items() if name != "window"})
        return
    click.echo(f"All time: {task.summary(result.all_time)}")
    if result.tools:
        _print_tables(result)
        click.echo(task.UNIT)


def _print_tables(result: task.Stats) -> None:
    print_table(
        ["Tool", "Requests", "Local tokens", "Seconds", "Net saving"],
        [
            [
                tool,
                t.requests,
                f"{t.prompt_tokens + t.completion_tokens:,}",
                f"{t.wall_seconds:.1f}",
                f"{t.net_saving:+,}",
            ]
            for tool, t in result.tools.items()
        ],
    )
    print_table(
        ["Model", "Requests", "tok/s", "Reviewed error rate"],
        [[model, t.requests, f"{t.tokens_per_second:.0f}", task.error_rate(t)] for model, t in result.models.items()],
    )
    days = list(result.days.items())[-_RECENT_DAYS:]
    longest = max(abs(totals.net_saving) for _, totals in days) or 1

    def bar(net: int) -> str:
        return (("█" if net > 0 else "░") * max(1, round(abs(net) / longest * _BAR_WIDTH))).ljust(_BAR_WIDTH)

    print_table(
        ["Day", "Requests", "Net saving", "█ gain  ░ loss".ljust(_BAR_WIDTH)],
        [[day, t.requests, f"{t.net_saving:+,}", bar(t.net_saving)] for day, t in days],
    )
