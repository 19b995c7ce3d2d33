"""`llm-gateway stats`."""

import asyncio
import math

import click

from ..ledger.records import NO_MODEL, RecentCall, Totals
from ..tasks import stats as task
from ..tasks.window import Window
from .common import json_option
from .examples import WithExamples
from .printing import show, show_json
from .tables import print_table

_RECENT_DAYS = 14
_BAR_WIDTH = 30
_SAVINGS = ("Measured", "Estimated", "Net saving")


@click.command(
    cls=WithExamples,
    examples={"See the totals": "llm-gateway stats", "Get them for a program": "llm-gateway stats --json"},
)
@json_option
def stats(as_json: bool) -> None:
    """Show how much the gateway was used, and how many of Claude's tokens it saved.

    Only Claude's calls count, and what they cost Claude is taken off, so a saving can be negative. Measured savings are
    shown apart from estimates. The error rates come from Claude's own checks of the local model's answers.
    """
    result = asyncio.run(task.stats(Window()))
    if as_json:
        show_json({name: value for name, value in vars(result).items() if name != "window"})
        return
    show(f"All time: {task.saving(result.all_time)}\n{task.use(result.all_time)}")
    if result.tools:
        show()
        _print_tables(result)
        show(task.UNIT)


def _savings(of: Totals | RecentCall) -> list[str]:
    return [f"{each:+,}" if each else "0" for each in (of.measured_saving, of.estimated_saving, of.net_saving)]


def _print_tables(result: task.Stats) -> None:
    print_table(
        ["Tool", "By Claude", "By you", *_SAVINGS],
        [[tool, t.by_claude, t.by_person, *_savings(t)] for tool, t in result.tools.items()],
    )
    if result.recent:
        print_table(
            ["Recent calls", "Asked by", "Tool", *_SAVINGS, "Note"],
            [[call.at, task.asker(call), call.tool, *_savings(call), task.note(call)] for call in result.recent],
        )
    if models := {model: totals for model, totals in result.models.items() if model != NO_MODEL}:
        print_table(
            ["Model", "Requests", "tok/s", "Reviewed error rate"],
            [[model, t.requests, f"{t.tokens_per_second:.0f}", task.error_rate(t)] for model, t in models.items()],
        )
    days = list(result.days.items())[-_RECENT_DAYS:]
    longest = max(abs(totals.net_saving) for _, totals in days) or 1

    def bar(net: int) -> str:
        return (("█" if net > 0 else "░") * math.ceil(abs(net) / longest * _BAR_WIDTH)).ljust(_BAR_WIDTH)

    print_table(
        ["Day", "Requests", *_SAVINGS, "█ gain  ░ loss".ljust(_BAR_WIDTH)],
        [[day, t.requests, *_savings(t), bar(t.net_saving)] for day, t in days],
    )
