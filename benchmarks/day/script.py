"""What Claude does for one task, and what that costs."""

import json
from collections.abc import Callable, Generator
from dataclasses import dataclass, field

OUTPUT_WEIGHT = 5  # Claude writes a call and reads its result, and writing has five times the price.


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, object]

    @property
    def is_builtin(self) -> bool:
        return self.tool[0].isupper()

    @property
    def cost(self) -> int:
        name = self.tool if self.is_builtin else full_name(self.tool)
        return OUTPUT_WEIGHT * (len(name) + len(compact(self.arguments)))


@dataclass(frozen=True)
class Verdict:
    arrived: int
    needed: int
    remark: str = ""


Script = Generator[Call, str, Verdict]
"""Yields each call, is sent what Claude Code showed of its result, and ends by saying which facts arrived."""


@dataclass(frozen=True)
class Task:
    name: str
    kind: str
    plain: Script
    gateway: Script
    tool: str
    """The ledger's name for the part of the gateway that it uses."""
    folder: str = "."


@dataclass
class Outcome:
    task: Task
    steps: list[tuple[Call, str]] = field(default_factory=list)
    verdict: Verdict = Verdict(0, 0)

    @property
    def cost(self) -> int:
        return sum(call.cost + len(shown) for call, shown in self.steps)


def until_found(count: Callable[[str], Verdict], calls: Generator[Call, str]) -> Script:
    """Makes one call after another, and stops as soon as all that was shown holds every fact."""
    seen, call = "", next(calls)
    while True:
        shown = yield call
        seen += shown + "\n"
        verdict = count(seen)
        if verdict.arrived == verdict.needed:
            return verdict
        try:
            call = calls.send(shown)
        except StopIteration:
            return verdict


def bash(command: str) -> Call:
    return Call("Bash", {"command": command})


def full_name(tool: str) -> str:
    return f"mcp__local-llm__{tool}"


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
