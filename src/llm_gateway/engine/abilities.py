"""What an engine can do, learnt by asking it. No model is loaded."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from llm_gateway_supervisor import devices, diagnosis

from ..errors import GatewayError
from ..models import gguf_file
from .binary import Binary

_SECONDS = 10


@dataclass(frozen=True)
class Abilities:
    knows_architecture: bool
    instructions: tuple[str, ...]
    gpus: tuple[str, ...]


def examine(engine: Binary, architecture: str | None) -> Abilities:
    """Raises if the engine does not run."""
    flags = engine.probe()
    with tempfile.TemporaryDirectory() as folder:
        # A GGUF that holds only its architecture's name. Loading it fails at once, in one of two ways.
        stub = Path(folder, "stub.gguf")
        stub.write_bytes(gguf_file.stub(architecture or "llama"))
        verbose = ("-lv", "4") if "-lv" in flags else ()  # Newer builds list their instructions only then.
        try:
            log = _log_of(engine, "--model", str(stub), "--host", "127.0.0.1", "--port", "0", *verbose)
        except GatewayError:  # It runs, as the probe has shown, but is slow to start. A real load will tell.
            log = ""
    system_info = next((line for line in log.splitlines() if "system_info" in line), "")
    listing = engine.run("--list-devices").stdout if "--list-devices" in flags else ""
    return Abilities(
        knows_architecture="unknown model architecture" not in log,
        instructions=tuple(re.findall(r"\b(\w+) = 1 \|", system_info.partition("CPU :")[2])),
        gpus=tuple(map(str, devices.parse(listing))),
    )


def _log_of(engine: Binary, *arguments: str) -> str:
    for _ in range(diagnosis.RUNS_FOR_A_LOG):
        result = engine.run(*arguments, seconds=_SECONDS)
        if not diagnosis.lost_its_log(result.stdout, result.returncode):
            break
    return result.stdout
