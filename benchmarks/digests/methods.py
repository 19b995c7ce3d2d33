"""What Claude would be shown of an output under each method. The peers' answers are stored beside the logs."""

import json
import os
import shlex
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from llm_gateway import settings
from llm_gateway.claude import showing
from llm_gateway.digest import decide
from llm_gateway.digest.command import understand

from .cases import Case
from .logs import Log
from .toolbox import Toolbox

HEADROOM = """
import sys
from headroom.transforms.log_compressor import LogCompressor
sys.stdout.write(LogCompressor().compress(sys.stdin.read()).compressed)
"""


@dataclass(frozen=True)
class Shown:
    text: str
    status: int


def claude_code(log: Log) -> Shown:
    """As version 2.1 cuts an output, less its own remarks."""
    return Shown(_as_cut(log).text, log.status)


def _as_cut(log: Log) -> showing.Shown:
    with log.path.open("rb") as output:
        return showing.shown(output, log.status, understand(log.command).last_part, showing.Limits())


def tail(log: Log) -> Shown:
    return Shown("".join(log.text.splitlines(keepends=True)[-50:]), log.status)


def ours(log: Log) -> Shown:
    """With the closing line, and with Claude Code's own cut wherever the gateway declines."""
    with log.path.open("rb") as output:
        text = decide.for_claude(understand(log.command), log.status, output, _as_cut(log), settings.load().outputs_dir)
    return claude_code(log) if text is None else Shown(text, log.status)


def headroom(log: Log, tools: Toolbox) -> Shown:
    with tempfile.TemporaryDirectory() as home:
        command = [tools.folder / "peers/bin/python", "-c", HEADROOM]
        text = subprocess.check_output(command, input=log.text, text=True, env=tools.environment(Path(home)))
    return Shown(text, log.status)


def rtk(log: Log, case: Case | None, tools: Toolbox) -> Shown:
    """Runs the tool again as rtk's own hook would rewrite it. A CI log, or a tool it doesn't know, gets `rtk err`."""
    program = str(tools.folder / "peers/bin/rtk")
    with tempfile.TemporaryDirectory() as home:
        output, options = Path(home, "output"), {"env": tools.environment(Path(home)), "cwd": home}
        if case:
            asked = subprocess.run([program, "rewrite", case.command], capture_output=True, text=True, **options)
            words = shlex.split(asked.stdout)[1:] or ["err", *shlex.split(case.command)]
            status, _ = case.run(tools, output, [program, *words])
        else:
            replay = Path(home, "replay")
            replay.write_text(f"#!/bin/sh\ncat {shlex.quote(os.fspath(log.path))}\nexit {log.status}\n")
            replay.chmod(0o700)
            with output.open("wb") as file:
                status = subprocess.call([program, "err", replay], stdout=file, stderr=file, **options)
        return Shown(output.read_bytes().decode(errors="replace"), status)


def peers(log: Log, case: Case | None, tools: Toolbox, folder: Path) -> dict[str, Shown]:
    """Runs them only if the log is newer than their stored answers."""
    path = folder / f"{log.name}.json"
    if not path.exists() or path.stat().st_mtime < log.path.stat().st_mtime:
        answers = {"rtk": asdict(rtk(log, case, tools)), "headroom": asdict(headroom(log, tools))}
        folder.mkdir(exist_ok=True)
        path.write_text(json.dumps(answers))
    return {name: Shown(**fields) for name, fields in json.loads(path.read_text()).items()}
