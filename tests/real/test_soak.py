import json
import subprocess
import sys
import time
from pathlib import Path

from llm_gateway_supervisor import ticks


def test_a_short_seeded_soak_is_clean(real, monkeypatch):
    # Faults come by the clock. At a fixed pace, a slow machine would meet more of them than it has requests.
    started = time.monotonic()
    assert real.cli("ask", "Hello", "--max-tokens", 1).returncode == real.cli("stop").returncode == 0
    pause = time.monotonic() - started
    monkeypatch.setenv(ticks.TICK_VARIABLE, "0.5")
    command = [sys.executable, "-m", "benchmarks.soak", "small", "thinker", "--requests", "32", "--clients", "3"]
    command += ["--pause", str(1.5 * pause), "--prompt", "What is the capital of France?"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert report["faults"]
    assert report["answered"] > 2 / 3 * (report["requests"] - report["lost_with_their_client"]), report
    assert all(report["chores"][kind]["finished"] for kind in ("digest", "batch", "write")), report["chores"]
