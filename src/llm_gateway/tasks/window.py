"""What one Claude Code window, or one command, keeps between its calls."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from ..ledger import Entry, Ledger
from ..ledger.records import new_id
from ..models import catalog
from ..models.model import Model
from ..settings import Settings, load

if TYPE_CHECKING:
    from ..inference.dispatch import Dispatcher


class Window:
    def __init__(self) -> None:
        self.id = new_id()
        self.switched_to: str | None = None

    @cached_property
    def settings(self) -> Settings:
        """Read on first use, so that a malformed one fails a call, where Claude sees it, and not the server."""
        return load()

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.settings.state_dir)

    @property
    def active_model(self) -> str:
        return self.switched_to or self.settings.model

    @cached_property
    def dispatcher(self) -> "Dispatcher":
        from ..inference.dispatch import Dispatcher  # httpx is slow to import, and not every call needs it.

        return Dispatcher(self.settings)

    def model(self, name: str | None = None) -> Model:
        """The model named for one call, or else the active one."""
        return catalog.find(self.settings, name or self.active_model)

    @contextmanager
    def recording(self, tool: str, model: Model | None) -> Iterator[Entry]:
        """Times a request, and enters it in the ledger however it ends. Not every request needs a model."""
        entry = Entry(self.id, tool, model.name if model else "none", failed=True)
        started = time.monotonic()
        try:
            yield entry
            entry.failed = False
        finally:
            entry.wall_seconds = time.monotonic() - started
            self.ledger.record(entry)
