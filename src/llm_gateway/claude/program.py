"""How to run this installation of llm-gateway from anywhere."""

import sys
import sysconfig
from pathlib import Path


def command() -> list[str]:
    script = Path(sysconfig.get_path("scripts"), "llm-gateway")
    # -P: the files of the folder that it is run in must not shadow our modules.
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "llm_gateway"]
