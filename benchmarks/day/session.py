"""One side of the day: the real Claude Code, with a HOME and a working folder of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from llm_gateway import settings
from llm_gateway.ledger.records import OVERHEAD

from ..digests.toolbox import Toolbox
from .script import Call, Outcome, Task, bash, compact, full_name

_GATEWAY = [sys.executable, "-m", "llm_gateway"]
_ROUND_SECONDS = 1800


class Session:
    def __init__(self, driver: Path, claude: Path, folder: Path, tools: Toolbox, has_gateway: bool) -> None:
        self.root, self._home, self._has_gateway = folder / "work", folder / "home", has_gateway
        self._driver = [sys.executable, driver, "--claude", claude, "--home", self._home, "--cwd", self.root]
        self._report: dict = {}
        self._first_overhead: int | None = None
        self._variables = {
            **tools.environment(self._home),
            **{name: value for name, value in os.environ.items() if name == "PYTHONPATH"},
            "LOCAL_LLM_PROJECT_DIR": str(settings.load().project_dir),
            "LOCAL_LLM_MODEL": settings.load().model,
        }
        self.root.mkdir(parents=True)
        (self._home / ".claude").mkdir(parents=True)
        # The driver passes on no variable but PATH.
        (self._home / ".claude/settings.json").write_text(json.dumps({"env": self._variables}))
        if has_gateway:
            server = {"command": _GATEWAY[0], "args": [*_GATEWAY[1:], "serve"]}
            (self._home / ".claude.json").write_text(json.dumps({"mcpServers": {"local-llm": server}}))
            self._gateway("condense", "on")

    def play(self, tasks: list[Task]) -> list[Outcome]:
        """The driver takes a fixed list of calls, so each run of it makes the next call of every unfinished task."""
        outcomes = [Outcome(task) for task in tasks]
        scripts = [task.gateway if self._has_gateway else task.plain for task in tasks]
        waiting = [(outcome, script, next(script)) for outcome, script in zip(outcomes, scripts, strict=True)]
        while waiting:
            results = self._make([(outcome.task.folder, call) for outcome, _, call in waiting])
            answered, waiting = zip(waiting, results, strict=True), []
            for (outcome, script, call), shown in answered:
                outcome.steps.append((call, shown))
                try:
                    waiting.append((outcome, script, script.send(shown)))
                except StopIteration as end:
                    outcome.verdict = end.value
        return outcomes

    def overhead(self, outcomes: list[Outcome]) -> tuple[int, int]:
        """The cost and the calls of being told of the gateway once, and of loading each tool when first needed."""
        if not self._report:
            self._make([(".", Call("local_llm_stats", {}))])
        definitions = {tool["name"]: compact(tool) for tool in self._report["tools"]}
        used = {full_name(call.tool) for outcome in outcomes for call, _ in outcome.steps if not call.is_builtin}
        loading = sum(Call("ToolSearch", {"query": f"select:{name}"}).cost + len(definitions[name]) for name in used)
        return len(self._report["instructions_seen"]) + len("\n".join(definitions)) + loading, len(used)

    def describe(self) -> str:
        sizes = self._report["tool_definition_chars"], len(self._report["instructions_seen"])
        return (
            f"Claude Code {self._report['claude_version']}, model {self._variables['LOCAL_LLM_MODEL']}. "
            "All definitions have {:,} characters, and the instructions {:,}.".format(*sizes)
        )

    def ledger(self) -> tuple[dict[str, int], int]:
        """Its net saving by tool, and the overhead of the rounds after the first: each is a new conversation."""
        tools = json.loads(self._gateway("stats", "--json"))["tools"]
        nets = {tool: totals["net_saving"] for tool, totals in tools.items()}
        return nets, nets.get(OVERHEAD, 0) - (self._first_overhead or 0)

    def _make(self, calls: list[tuple[str, Call]]) -> list[str]:
        """Going to a task's folder is not counted: Claude would have been started there."""
        sent, counted, current = [], [], "."
        for folder, call in calls:
            if folder != current:
                sent.append(bash(f"cd {self.root / (current := folder)}"))
            counted.append(len(sent))
            sent.append(call)
        words = [word for call in sent for word in ("--call", call.tool, compact(call.arguments))]
        command = [*self._driver, "--timeout", str(_ROUND_SECONDS), *words]
        report = json.loads(subprocess.check_output(command, env=self._variables))
        if report["tools"]:
            self._report = report
        if self._has_gateway and self._first_overhead is None:
            self._first_overhead = self.ledger()[1]
        return [report["results"][index]["text"] for index in counted]

    def _gateway(self, *words: str) -> str:
        return subprocess.check_output([*_GATEWAY, *words], env=self._variables, cwd=self.root, text=True)
