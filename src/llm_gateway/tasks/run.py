"""Runs a command, and prints a digest in place of long output."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Protocol

from ..claude import caller, showing
from ..digest import decide
from ..digest.command import is_raw_exported
from ..errors import UsageError
from ..settings import load
from ..shell.capture import Capture
from ..shell.child import Child, holding_signals, shell_status
from . import tally


class Watcher(Protocol):
    def saw(self, block: bytes) -> None:
        """The command has printed this, and it is held back."""

    def finish(self) -> None:
        """Output is about to be printed."""

    def note(self, message: str) -> None: ...


def run(command: Sequence[str], max_chars: int, sink: IO[bytes] | None, watcher: Watcher) -> int:
    """The exit status, or minus the signal that ended the command. `sink` is standard output, unless that is closed."""
    if max_chars < decide.MIN_CHARS:
        raise UsageError(f"--max-chars must be at least {decide.MIN_CHARS}, not {max_chars}.")
    if sink is None or is_raw_exported():
        with holding_signals() as mask:
            return Child(command, None, mask).wait()

    def explain(reason: str) -> None:
        watcher.finish()
        watcher.note(f"The output is printed whole: {reason}")

    capture = Capture(sink, watcher.saw, explain)
    try:
        with holding_signals() as mask, capture.collecting():
            watcher.saw(b"")
            code = Child(command, capture.inlet, mask).wait()
    finally:
        watcher.finish()
    text, line, replaced = None, shlex.join(command), tally.Seen(0, 0)
    try:
        if capture.held is not None:
            status = shell_status(code)
            shown = showing.shown(capture.held, status, line, showing.Limits())
            replaced = tally.seen(shown, status, capture.held)
            text = decide.for_run(status, capture.held, shown, max_chars)
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - Whatever stops the digest, the output must arrive.
        explain(f"no digest could be made ({str(error) or type(error).__name__})")
    try:
        with suppress(BrokenPipeError):  # The reader has seen enough.
            if text is None:
                capture.release()
            else:
                sink.write(text.encode(errors="replace"))
                sink.flush()
                if caller.is_claude() and not caller.is_output_diverted():
                    tally.digest(load().state_dir, line, replaced, text, typed="llm-gateway run -- ")
            capture.hand_over()
    except OSError as error:
        watcher.note(f"The output could not be printed: {error.strerror}")
        return code or 1
    return code
