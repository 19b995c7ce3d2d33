"""What the shell prefix starts once a command has printed much. It puts a digest in place of the output.

Claude waits for it, so it imports little. The prefix hides whatever goes wrong here, and the output then stays.
"""

import os
import sys
from dataclasses import replace
from typing import IO

from .. import settings
from ..claude import bash_call
from .digesting import replacement

_OUTPUT_DESCRIPTOR = 3


def main() -> None:
    status, script = sys.argv[1:]
    command = bash_call.command_in(script)
    if command is None or not (output := bash_call.open_output(_OUTPUT_DESCRIPTOR)):
        return
    with output:
        size = os.fstat(output.fileno()).st_size
        digest = replacement(command, int(status), output, _settings(output))
        if digest and not bash_call.is_still_in_use(output) and os.fstat(output.fileno()).st_size == size:
            bash_call.overwrite(output, digest.encode(errors="replace"))


def _settings(output: IO[bytes]) -> settings.Settings:
    chosen = settings.load()
    folder = bash_call.sandbox_folder(output)
    return replace(chosen, state_dir=folder / "llm-gateway") if folder else chosen
