"""What the ledger adds up to."""

import sqlite3
from dataclasses import dataclass

from ..ledger import queries
from ..ledger.records import NO_MODEL, RecentCall, Totals
from ..ledger.savings import OUTPUT_WEIGHT
from .window import Window

UNIT = (
    f"Savings are in input tokens; an output token counts as {OUTPUT_WEIGHT}. Measured: the output that digests "
    "replaced, less all costs. Estimated: what Claude would have spent on the other jobs."
)

_RECENT, _RECENT_FOR_CLAUDE = 20, 5
_ASKERS = {"claude": "Claude", "person": "you", "unknown": "unknown"}


@dataclass(frozen=True)
class Stats:
    window: Totals
    all_time: Totals
    tools: dict[str, Totals]
    models: dict[str, Totals]
    days: dict[str, Totals]
    recent: list[RecentCall]
    """Newest first."""

    @property
    def text(self) -> str:
        """For Claude, which pays to read it."""
        lines = [
            f"This window: {use(self.window)}; {saving(self.window)}",
            f"All time: {use(self.all_time)}; {saving(self.all_time)}",
        ]
        if self.recent:
            nets = (f"{tool} {totals.net_saving:+,}" for tool, totals in self.tools.items())
            calls = "; ".join(map(_in_brief, self.recent[:_RECENT_FOR_CLAUDE]))
            rates = [f"{model} {error_rate(each)}" for model, each in self.models.items() if model != NO_MODEL]
            lines += [f"Net by tool: {', '.join(nets)}", f"Latest first: {calls}"]
            lines += [f"Error rate: {', '.join(rates)}"] * bool(rates)
            lines.append(UNIT)
        return "\n".join(lines)


async def stats(window: Window) -> Stats:
    def read(database: sqlite3.Connection) -> Stats:
        return Stats(
            window=queries.totals(database, "all", window.id).get("", Totals()),
            all_time=queries.totals(database, "all").get("", Totals()),
            tools=queries.totals(database, "tool"),
            models=queries.totals(database, "model"),
            days=queries.totals(database, "day"),
            recent=queries.recent(database, _RECENT),
        )

    return await window.ledger.query(read)


def use(totals: Totals) -> str:
    kinds = {
        "failed": totals.failed,
        "by you and so saving nothing": totals.by_person,
        "from an earlier version, left out of the savings": totals.requests - totals.by_claude - totals.by_person,
    }
    among = "; ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    return (
        f"{totals.requests:,} request{'s' * (totals.requests != 1)}{among and f' ({among})'}, "
        f"{totals.prompt_tokens:,}+{totals.completion_tokens:,} local tokens, {totals.tokens_per_second:.0f} tok/s, "
        f"{totals.wall_seconds:.1f} s, error rate {error_rate(totals)}"
    )


def saving(totals: Totals) -> str:
    parts = f"measured {totals.measured_saving:+,}, estimated {totals.estimated_saving:+,}"
    return f"net saving {totals.net_saving:+,} tokens ({parts})"


def error_rate(totals: Totals) -> str:
    return "unreviewed" if totals.error_rate is None else f"{totals.error_rate:.0%} of {totals.reviews}"


def asker(call: RecentCall) -> str:
    return _ASKERS[call.asker]


def note(call: RecentCall) -> str:
    return "failed" if call.failed else call.remark


def _in_brief(call: RecentCall) -> str:
    details = filter(None, [asker(call), "estimate" if call.estimated_saving else "", note(call)])
    return f"{call.tool} {call.net_saving:+,} ({', '.join(details)})"
