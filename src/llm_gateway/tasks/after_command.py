"""What the shell prefix starts once a command has printed much. It puts a digest in place of the output.

Claude waits for it, so it imports little. The prefix hides whatever goes wrong here, and the output then stays.
"""

import os
import sys
from dataclasses import replace
from typing import IO

from .. import settings
from ..claude import bash_call
from . import tally
from .digesting import replacement

_OUTPUT_DESCRIPTOR = 3


def main() -> None:
    status, script = sys.argv[1:]
    command = bash_call.command_in(script)
    if command is None or not (output := bash_call.open_output(_OUTPUT_DESCRIPTOR)):
        return
    with output:
        size = os.fstat(output.fileno()).st_size
        chosen, seen = settings.load(), tally.seen(command, int(status), output)
        digest = replacement(command, int(status), output, _for_saving(chosen, output))
        if digest and not bash_call.is_still_in_use(output) and os.fstat(output.fileno()).st_size == size:
            bash_call.overwrite(output, digest.encode(errors="replace"))
            tally.digest(chosen.state_dir, command, seen, digest)
        else:
            tally.reread(chosen.state_dir, command, seen.shown)


def _for_saving(chosen: settings.Settings, output: IO[bytes]) -> settings.Settings:
    folder = bash_call.sandbox_folder(output)
    return replace(chosen, state_dir=folder / "llm-gateway") if folder else chosen
