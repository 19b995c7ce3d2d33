"""What the shell prefix starts once a command has printed much. It puts a digest in place of the output.

Claude waits for it, so it imports little. The prefix hides whatever goes wrong here, and the output then stays.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

from .. import settings
from ..claude import bash_call, showing, sources
from ..digest import decide
from ..digest.command import understand
from . import tally

_OUTPUT_DESCRIPTOR = 3


def main() -> None:
    status, script = int(sys.argv[1]), sys.argv[2]
    text = bash_call.command_in(script)
    if text is None or not (output := bash_call.open_output(_OUTPUT_DESCRIPTOR)):
        return
    with output:
        size = os.fstat(output.fileno()).st_size
        ours, claudes, command = settings.load(), sources.load([Path.cwd()]), understand(text)
        shown = showing.shown(output, status, command.last_part, showing.limits(claudes))
        seen, folder = tally.seen(shown, status, output), ours.outputs_dir
        # In the sandbox we cannot write to our own folder, and under that block Claude could not read it.
        if bash_call.is_sandboxed() or sources.is_on(claudes, sources.BLOCKS_READS):
            folder = replace(ours, state_dir=bash_call.project_folder(output) / "llm-gateway").outputs_dir
        digest = decide.for_claude(command, status, output, shown, folder)
        if digest and not bash_call.is_still_in_use(output) and os.fstat(output.fileno()).st_size == size:
            bash_call.overwrite(output, digest.encode(errors="replace"))
            tally.digest(ours.state_dir, text, seen, digest)
        else:
            tally.reread(ours.state_dir, text, seen.shown)
