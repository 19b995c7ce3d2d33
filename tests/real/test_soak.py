import json
import subprocess
import sys
from pathlib import Path

from llm_gateway_supervisor import ticks


def test_a_short_seeded_soak_is_clean(real, monkeypatch):
    monkeypatch.setenv(ticks.TICK_VARIABLE, "0.5")
    command = [sys.executable, "-m", "benchmarks.soak", "small", "thinker", "--requests", "60", "--pause", "3"]
    command += ["--prompt", "What is the capital of France?"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert report["faults"]
    assert report["answered"] > 40
    assert all(report["chores"][kind]["finished"] for kind in ("digest", "batch", "write")), report["chores"]
