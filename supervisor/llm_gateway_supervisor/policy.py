"""Who goes next. Pure: it does no I/O, and is told the time.

Order is by arrival, with three exceptions. A model once loaded serves all who were already waiting for it.
Batch rows yield to questions, until they have waited a turn. And a batch keeps its model for a whole turn
against other batches, so that two of them don't reload on every row.
"""

import math
from dataclasses import dataclass

from .protocol import Launch

TURN_SECONDS = 20.0
OVERDUE_SECONDS = 3 * TURN_SECONDS
"""Questions that keep switching the model begin a new turn each time. A row this old waits for none."""
LINGER_SECONDS = 0.5
"""How long a batch may take to ask for its next row before it counts as finished."""


@dataclass(frozen=True, eq=False)
class Ticket:
    launch: Launch
    tokens: int
    bulk: bool
    arrived: float

    @property
    def reservation(self) -> int:
        return min(self.tokens, self.launch.context)


@dataclass(frozen=True)
class Grant:
    ticket: Ticket


@dataclass(frozen=True)
class Load:
    """Stop whatever is loaded or loading, then start this."""

    launch: Launch


class Policy:
    def __init__(self) -> None:
        self.waiting: list[Ticket] = []
        self.running: list[Ticket] = []
        self.launch: Launch | None = None
        self._ready_at: float | None = None
        self._last_row_at = -math.inf

    def arrive(self, ticket: Ticket) -> None:
        self.waiting.append(ticket)

    def leave(self, ticket: Ticket, now: float) -> None:
        if ticket in self.running:
            self.running.remove(ticket)
            if ticket.bulk:
                self._last_row_at = now
        elif ticket in self.waiting:
            self.waiting.remove(ticket)

    def load(self, launch: Launch) -> Load:
        self.unloaded()
        self.launch = launch
        return Load(launch)

    def loaded(self, now: float) -> None:
        self._ready_at = now

    def load_failed(self) -> list[Ticket]:
        """Returns the tickets that were waiting for that launch, which are now over."""
        failed = [ticket for ticket in self.waiting if ticket.launch == self.launch]
        self.waiting = [ticket for ticket in self.waiting if ticket.launch != self.launch]
        self.unloaded()
        return failed

    def unloaded(self) -> list[Ticket]:
        """Returns the tickets that were running, which are now over."""
        lost, self.running = self.running, []
        self.launch, self._ready_at, self._last_row_at = None, None, -math.inf
        return lost

    def step(self, now: float) -> Grant | Load | None:
        """The next thing to do, if any. Call it until it returns None."""
        if self._ready_at is None and any(ticket.launch == self.launch for ticket in self.waiting):
            return None
        head = self._head(now)
        if head is None:
            return None
        if head.launch != self.launch:
            return None if self.running else self.load(head.launch)
        # Slots share one context, and a joint overflow would fail every request in them.
        reserved = sum(ticket.reservation for ticket in self.running)
        if len(self.running) >= head.launch.slots or reserved + head.reservation > head.launch.context:
            return None
        self.waiting.remove(head)
        self.running.append(head)
        return Grant(head)

    def _head(self, now: float) -> Ticket | None:
        ready_at = -math.inf if self._ready_at is None else self._ready_at
        batch_has_turn = now - ready_at < TURN_SECONDS and (
            now - self._last_row_at < LINGER_SECONDS
            or any(ticket.bulk and ticket.launch == self.launch for ticket in self.running + self.waiting)
        )

        def rank(ticket: Ticket) -> int:
            is_loaded = ticket.launch == self.launch
            if is_loaded and ticket.arrived <= ready_at:
                return 0
            if not ticket.bulk or now - ticket.arrived >= TURN_SECONDS:
                return 1
            return 2 if is_loaded else 3

        def must_wait(ticket: Ticket) -> bool:
            is_rival = ticket.bulk and ticket.launch != self.launch
            return batch_has_turn and is_rival and ready_at - ticket.arrived < OVERDUE_SECONDS

        return min((ticket for ticket in self.waiting if not must_wait(ticket)), key=rank, default=None)
