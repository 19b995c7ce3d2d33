"""The day's tables, in Markdown."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from llm_gateway.ledger.records import OVERHEAD

from . import bulk
from .script import Outcome, compact

Pair = tuple[Outcome, Outcome]
"""One task, without the gateway and with it."""
Overhead = Callable[[list[Outcome]], tuple[int, int]]

CAVEAT = (
    "The script is ours, and this is not a real bill: no model chose these calls. "
    "Cost is in characters, with those of a call counted five times."
)
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Tally:
    cost: int = 0
    calls: int = 0
    arrived: int = 0
    needed: int = 0

    @classmethod
    def of(cls, outcomes: list[Outcome], *more: "Tally") -> "Tally":
        parts = [(each.cost, len(each.steps), each.verdict.arrived, each.verdict.needed) for each in outcomes]
        return cls(*map(sum, zip(*parts, *map(astuple, more), strict=True)))


def by_task(pairs: list[Pair]) -> str:
    return _table("Task", [_row(pair[0].task.name, [pair]) for pair in pairs])


def by_kind(pairs: list[Pair], overhead: Overhead) -> str:
    def total(title: str, some: list[Pair], *more: Tally) -> str:
        return _row(f"**{title}**", some, Tally(*overhead([ours for _, ours in some])), *more)

    kinds = _grouped(pairs, lambda outcome: outcome.task.kind)
    small = [pair for pair in pairs if pair[0].task.kind not in (bulk.TABLE, bulk.TRANSLATION)]
    rows = [
        *(_row(f"{kind} ({len(members)})", members) for kind, members in kinds.items()),
        _row("Instructions and definitions", [], Tally(*overhead([ours for _, ours in pairs]))),
        total("The whole day", pairs),
        total("Without the table and the translation", small),
        total("Grep first: the whole day", _with_grep(pairs)),
        total("Grep first, and Claude redoes what failed", _with_grep(pairs), *_redone(pairs)),
        total("Grep first, without the table and the translation", _with_grep(small)),
    ]
    remarks = [
        f"{ours.task.kind}, with the gateway: {ours.verdict.remark}." for _, ours in pairs if ours.verdict.remark
    ]
    return "\n\n".join([_table("Tasks", rows), *remarks])


def beside_ledger(pairs: list[Pair], overhead: Overhead, nets: dict[str, int], repeated: int) -> str:
    def row(title: str, saved: int, claimed: int) -> str:
        measured = saved / _CHARACTERS_PER_TOKEN
        return f"| {title} | {measured:+,.0f} | {claimed:+,} | {(claimed - measured) / abs(measured):+.0%} |"

    tools = _grouped(pairs, lambda outcome: outcome.task.tool)
    saved = {tool: sum(plain.cost - ours.cost for plain, ours in members) for tool, members in tools.items()}
    saved[OVERHEAD] = -overhead([ours for _, ours in pairs])[0]
    claimed = nets | {OVERHEAD: nets.get(OVERHEAD, 0) - repeated}
    rows = [
        *(row(tool, saved[tool], claimed.get(tool, 0)) for tool in saved),
        row("All", sum(saved.values()), sum(claimed.values())),
        row("All, as `stats` has it: with overhead for every round", sum(saved.values()), sum(nets.values())),
    ]
    return "\n".join(["| Tokens saved | In this script | By the ledger | Difference |", "|---|--:|--:|--:|", *rows])


def save_transcript(pairs: list[Pair], path: Path) -> None:
    with path.open("w") as file:
        for pair in pairs:
            for side, outcome in zip(("without", "with"), pair, strict=True):
                for call, shown in outcome.steps:
                    print(f"=== {outcome.task.name}, {side}: {call.tool} {compact(call.arguments)}\n{shown}", file=file)


def _with_grep(pairs: list[Pair]) -> list[Pair]:
    """What the policy asks for: `read` only once searching has failed."""
    return [
        (plain, plain if plain.task.tool == "read" and plain.verdict.arrived == plain.verdict.needed else ours)
        for plain, ours in pairs
    ]


def _redone(pairs: list[Pair]) -> list[Tally]:
    gains = ((plain, plain.verdict.arrived - ours.verdict.arrived) for plain, ours in _with_grep(pairs))
    return [Tally(plain.cost, len(plain.steps), gain) for plain, gain in gains if gain > 0]


def _grouped(pairs: list[Pair], key: Callable[[Outcome], str]) -> dict[str, list[Pair]]:
    groups: dict[str, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(key(pair[0]), []).append(pair)
    return groups


def _table(title: str, rows: list[str]) -> str:
    head = f"| {title} | Cost without | Cost with | Ratio | Calls without, with | Facts without, with |"
    return "\n".join([head, "|---|--:|--:|--:|--:|--:|", *rows])


def _row(title: str, pairs: list[Pair], *more: Tally) -> str:
    plain, ours = Tally.of([a for a, _ in pairs]), Tally.of([b for _, b in pairs], *more)
    ratio = f"{ours.cost / plain.cost:.2f}" if pairs else ""
    facts = f"{plain.arrived}, {ours.arrived} of {ours.needed}" if pairs else ""
    return f"| {title} | {plain.cost:,} | {ours.cost:,} | {ratio} | {plain.calls}, {ours.calls} | {facts} |"
