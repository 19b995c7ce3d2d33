"""What the ledger adds up to."""

import sqlite3
from dataclasses import dataclass

from ..ledger import Totals, queries
from ..ledger.savings import OUTPUT_WEIGHT
from .window import Window

UNIT = f"Savings are estimates in input tokens; an output token counts as {OUTPUT_WEIGHT}."


@dataclass(frozen=True)
class Stats:
    window: Totals
    all_time: Totals
    tools: dict[str, Totals]
    models: dict[str, Totals]
    days: dict[str, Totals]

    @property
    def text(self) -> str:
        lines = [f"This window: {summary(self.window)}", f"All time: {summary(self.all_time)}"]
        if self.tools:
            nets = (f"{tool} {totals.net_saving:+,} ({totals.requests})" for tool, totals in self.tools.items())
            rates = (f"{model} {error_rate(totals)}" for model, totals in self.models.items())
            lines += [
                f"Net saving by tool (requests): {', '.join(nets)}",
                f"Error rate: {', '.join(rates)}",
                UNIT,
            ]
        return "\n".join(lines)


async def stats(window: Window) -> Stats:
    def read(database: sqlite3.Connection) -> Stats:
        return Stats(
            window=queries.totals(database, "all", window.id).get("", queries.NOTHING),
            all_time=queries.totals(database, "all").get("", queries.NOTHING),
            tools=queries.totals(database, "tool"),
            models=queries.totals(database, "model"),
            days=queries.totals(database, "day"),
        )

    return await window.ledger.query(read)


def summary(totals: Totals) -> str:
    failed = f" ({totals.failed} failed)" if totals.failed else ""
    return (
        f"{totals.requests} requests{failed}, {totals.prompt_tokens:,}+{totals.completion_tokens:,} tokens, "
        f"{totals.tokens_per_second:.0f} tok/s, {totals.wall_seconds:.1f} s; {totals.reviews} reviews, "
        f"error rate {error_rate(totals)}; estimated net saving {totals.net_saving:+,} tokens"
    )


def error_rate(totals: Totals) -> str:
    return "unreviewed" if totals.error_rate is None else f"{totals.error_rate:.0%} of {totals.reviews}"
