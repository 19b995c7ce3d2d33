"""The time and memory that the shell prefix adds to a command, which is called as Claude Code calls it."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

MB = 1_000_000


class Shell:
    def __init__(self, home: Path) -> None:
        self.home = home
        inherited = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH")}
        self.variables = inherited | {"HOME": str(home), "SHELL": "/bin/bash"}
        turn_on = [sys.executable, "-m", "llm_gateway", "condense", "on"]
        subprocess.run(turn_on, env=self.variables, stdout=subprocess.DEVNULL, check=True)
        chosen = json.loads((home / ".claude/settings.json").read_text())
        self.prefix = chosen["env"]["CLAUDE_CODE_SHELL_PREFIX"]
        self.output = home / "tasks/1.output"
        self.output.parent.mkdir()

    def command(self, command: str, *, prefixed: bool) -> list[str]:
        """Claude Code starts a shell either way, and with a prefix that shell runs the prefix."""
        script = f"eval {shlex.quote(command)} < /dev/null && pwd -P >| {self.home}/cwd"
        return ["bash", "-c", shlex.join([self.prefix, script]) if prefixed else script]

    def run(self, command: str, *, prefixed: bool, under: tuple[str, ...] = ()) -> float:
        words = [*under, *self.command(command, prefixed=prefixed)]
        self.output.unlink(missing_ok=True)
        with self.output.open("ab") as file:
            started = time.perf_counter()
            subprocess.call(words, env=self.variables, stdout=file, stderr=file)
            return time.perf_counter() - started

    def added_ms(self, command: str, rounds: int) -> str:
        pairs = [(self.run(command, prefixed=False), self.run(command, prefixed=True)) for _ in range(rounds)]
        bare, prefixed = zip(*pairs, strict=True)
        typical, best = median(prefixed) - median(bare), min(prefixed) - min(bare)
        return f"+{typical * 1000:.1f} ms (between the fastest of each: +{best * 1000:.1f} ms)"

    def failure(self, sample: bytes, size: int | None = None) -> str:
        """A command that prints the sample, or `size` bytes of it over and over, and fails."""
        path = self.home / "log"
        path.write_bytes((sample * (size // len(sample) + 1))[:size] if size else sample)
        (program := self.home / "pytest").write_text(f"#!/bin/sh\ncat {path}\nexit 1\n")
        program.chmod(0o700)
        return str(program)

    def outcome(self) -> str:
        return f"{self.output.stat().st_size:,} bytes shown"


def report(log: Path, home: Path) -> None:
    shell, sample = Shell(home), log.read_bytes()
    print(f"A short command: {shell.added_ms('echo done', rounds=200)}")
    print(f"A 1 MB failure: {shell.added_ms(shell.failure(sample, MB), rounds=15)}, {shell.outcome()}")
    peak = home / "peak"
    measured = ("/usr/bin/time", "--quiet", "--format=%M", f"--output={peak}")
    seconds = shell.run(shell.failure(sample, 100 * MB), prefixed=True, under=measured)
    print(f"A 100 MB failure: {seconds:.1f} s, {int(peak.read_text()) * 1024 / MB:.0f} MB at most, {shell.outcome()}")
