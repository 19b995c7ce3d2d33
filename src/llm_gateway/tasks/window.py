"""What one Claude Code window, or one command, keeps between its calls."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING

from ..claude import caller
from ..errors import GatewayError
from ..ledger import savings
from ..ledger.records import NO_MODEL, REREAD, Asker, Entry, new_id
from ..ledger.store import Ledger
from ..models import catalog
from ..models.model import Model
from ..settings import Settings, load
from ..storage import outputs

if TYPE_CHECKING:
    from ..inference.dispatch import Dispatcher

_open_entry: ContextVar[Entry | None] = ContextVar("entry", default=None)


class Window:
    def __init__(self, *, over_mcp: bool = False) -> None:
        self.asker: Asker = "claude" if over_mcp or caller.is_claude() else "person"
        # A window's digests and commands come from other processes, which know it by its conversation.
        self.id = (self.asker == "claude" and caller.session()) or new_id()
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
    def recording(self, tool: str, model: Model | None, typed: str = "") -> Iterator[Entry]:
        """Times a request, and enters it in the ledger however it ends. Not every request needs a model.

        An interface opens it with the arguments that were `typed`. The task within then gets the same entry.
        """
        name = model.name if model else NO_MODEL
        if entry := _open_entry.get():
            entry.model = name
            yield entry
            return
        entry = Entry(self.id, self.asker, tool, name, failed=True, call=savings.call_tokens(typed) if typed else 0)
        opened, started = _open_entry.set(entry), time.monotonic()
        try:
            yield entry
            entry.failed = False
        except BaseException as error:
            entry.reply = savings.tokens(str(error))
            raise
        finally:
            _open_entry.reset(opened)
            entry.wall_seconds = time.monotonic() - started
            if self.asker == "claude" and outputs.is_named_in(typed):
                entry.tool, entry.remark = REREAD, "saved output"
            with suppress(GatewayError):  # With a malformed setting, there is no telling where the ledger is.
                self.ledger.record(entry)
