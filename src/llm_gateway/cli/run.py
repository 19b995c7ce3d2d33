"""`llm-gateway run`."""

import os
import re
import sys
import time
from contextlib import suppress

import click

from ..digest.decide import RUN_CHARS
from ..errors import NotStartedError
from ..shell.child import exit_like, is_in_foreground
from ..tasks import run as task
from .examples import WithExamples

_REDRAW_SECONDS = 0.1
_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


@click.command(
    cls=WithExamples,
    context_settings={"allow_interspersed_args": False},
    examples={
        "See only why the tests failed": "llm-gateway run -- pytest",
        "Run several commands, through a shell": "llm-gateway run --max-chars 2000 -- sh -c 'make && make test'",
    },
)
@click.argument("command", nargs=-1, required=True, help="The program to run, and its arguments.")
@click.option("--max-chars", default=RUN_CHARS, show_default=True, help="Condense any output longer than this.")
def run(command: tuple[str, ...], max_chars: int) -> None:
    """Run a command, and print a digest in place of its output if that is long.

    A digest has the lines that matter, such as the cause of each failure, and the path of the whole output. It is
    printed when the command ends. The exit status is the command's own. No model runs.
    """
    # A buffer of our own, since Python changes the exit status if it cannot flush the standard one.
    sink = open(sys.stdout.fileno(), "wb", closefd=False) if sys.stdout else None  # noqa: SIM115
    try:
        code = task.run(command, max_chars, sink, _LatestLine())
    except NotStartedError as error:
        click.echo(f"Error: {error}", err=True)
        code = error.status
    exit_like(code)


class _LatestLine:
    """The sign of life in a terminal. It is redrawn only for new output, so that sudo's prompt stays readable."""

    def __init__(self) -> None:
        self._is_live = os.isatty(2) and os.environ.get("TERM") != "dumb"
        self._lines = 0
        self._drawn: float | None = None

    def saw(self, block: bytes) -> None:
        if not self._is_live:
            return
        self._lines += block.count(b"\n")
        is_due = self._drawn is None or time.monotonic() - self._drawn > _REDRAW_SECONDS
        if is_due or not block.endswith(b"\n"):  # An unfinished line may be a question.
            self._drawn = time.monotonic()
            *_, latest = "", *_ESCAPE.sub("", block[-1000:].decode(errors="replace")).rstrip().splitlines()
            self._draw(f"[running, {self._lines:,} lines] {''.join(filter(str.isprintable, latest))} ")

    def finish(self) -> None:
        if self._is_live:
            self._is_live = False
            self._draw("")

    def note(self, message: str) -> None:
        with suppress(OSError):
            click.echo(f"llm-gateway: {message}.", err=True)

    def _draw(self, text: str) -> None:
        with suppress(OSError):  # The terminal may have gone.
            if is_in_foreground():
                os.write(2, f"\r\x1b[K\x1b[?7l{text}\x1b[?7h".encode())  # Wrapping is off while it is written.
