"""Progress on standard error: a bar in a terminal, and an occasional line elsewhere."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..progress import Progress

_QUIET_SECONDS = 0.4  # Quick work shows nothing, and doesn't pay for importing rich.
_FIRST_LINE_SECONDS = 3
_LINE_SECONDS = 10


class Display:
    def __init__(self) -> None:
        self.progress = Progress()
        self._hidden = threading.Event()
        self._thread = threading.Thread(target=self._bar if sys.stderr.isatty() else self._lines, daemon=True)
        self._thread.start()

    def hide(self) -> None:
        self._hidden.set()
        self._thread.join()

    def _lines(self) -> None:
        progress = self.progress
        if not self._hidden.wait(_FIRST_LINE_SECONDS) and progress.size:
            print(progress.text, file=sys.stderr)
        while not self._hidden.wait(_LINE_SECONDS):
            share = f": {progress.done / progress.total:.0%}" if progress.total else ""
            print(progress.text if progress.size else progress.note + share, file=sys.stderr)

    def _bar(self) -> None:
        if self._hidden.wait(_QUIET_SECONDS):
            return
        from rich import progress as rich
        from rich.console import Console

        columns = (
            rich.SpinnerColumn(),
            rich.TextColumn("{task.description}", markup=False),
            rich.BarColumn(),
            rich.TaskProgressColumn(),
            rich.TimeRemainingColumn(),
        )
        with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            progress, total = self.progress, None
            task = bar.add_task(progress.note, total=None)
            while not self._hidden.wait(0.1):
                text = progress.text if progress.size else progress.note
                if progress.size:
                    bar.columns = columns[:-1]  # The text has the time left.
                if progress.total != total:
                    total = progress.total
                    bar.remove_task(task)
                    task = bar.add_task(text, total=total)
                bar.update(task, description=text, completed=progress.done)


@contextmanager
def showing_progress() -> Iterator[Display]:
    display = Display()
    try:
        yield display
    finally:
        display.hide()
