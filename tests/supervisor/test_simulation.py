"""The policy, through thousands of random histories of requests, switches, cancellations and crashes."""

import random

from llm_gateway_supervisor.policy import Grant, Policy, Ticket
from llm_gateway_supervisor.protocol import Launch

SIZES = {"a": (8192, 4), "b": (8192, 4), "c": (4096, 1)}
LAUNCHES = [Launch(name, "engine", "", (name,), *size) for name, size in SIZES.items()]


class History:
    """Plays the scheduler, and keeps its own account of the sidecars and the leases."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.policy = Policy()
        self.now = 0.0
        self.sidecars = []
        self.ready = False
        self.waiting, self.leases = [], []

    def request(self, launch=None, bulk=None):
        tokens = self.random.choice([0, 100, 2500, 5000, 20_000])  # A switch asks for 0.
        bulk = self.random.random() < 0.3 if bulk is None else bulk
        ticket = Ticket(launch or self.random.choice(LAUNCHES), tokens, bulk, self.now)
        self.waiting.append(ticket)
        self.policy.arrive(ticket)
        return ticket

    def finish(self):
        self._leave(self.leases)

    def cancel(self):
        self._leave(self.waiting)

    def become_ready(self):
        if self.sidecars and not self.ready:
            self.ready = True
            self.policy.loaded(self.now)

    def crash(self):
        if self.ready:
            assert self.policy.unloaded() == self.leases
            self.leases = []
        elif self.sidecars:
            failed = self.policy.load_failed()
            assert failed == [ticket for ticket in self.waiting if ticket.launch == self.sidecars[0]]
            self.waiting = [ticket for ticket in self.waiting if ticket not in failed]
        self.sidecars, self.ready = [], False

    def play(self, event):
        self.now += self.random.choice([0.01, 0.3, 3])
        event()
        while action := self.policy.step(self.now):
            if isinstance(action, Grant):
                assert self.ready
                assert self.sidecars == [action.ticket.launch]
                self.waiting.remove(action.ticket)
                self.leases.append(action.ticket)
                assert len(self.leases) <= action.ticket.launch.slots
                assert sum(ticket.reservation for ticket in self.leases) <= action.ticket.launch.context
            else:
                # A sidecar with a lease on it cannot be stopped, so it would stand beside the new one.
                self.sidecars = [*(self.sidecars if self.leases else []), action.launch]
                self.ready = False
            assert len(self.sidecars) == 1

    def _leave(self, tickets):
        if tickets:
            self.policy.leave(tickets.pop(self.random.randrange(len(tickets))), self.now)


def test_no_history_breaks_an_invariant_and_every_request_ends():
    for seed in range(3000):
        history = History(seed)
        events = [history.request, history.finish, history.become_ready, history.cancel, history.crash]
        for event in history.random.choices(events, [5, 4, 3, 1, 1], k=50):
            history.play(event)
        for _ in range(200):
            if not history.waiting and not history.leases:
                break
            history.play(history.become_ready)
            history.play(history.finish)
        assert not history.waiting, f"seed {seed}"


def test_no_request_starves_under_endless_traffic():
    for seed in range(300):
        history = History(seed)
        clients = [(history.random.choice(LAUNCHES), history.random.random() < 0.5) for _ in range(6)]
        current = [history.request(*client) for client in clients]
        served = [0] * len(clients)
        for _ in range(150):
            history.play(history.become_ready)
            history.play(history.finish)
            for index, ticket in enumerate(current):
                if ticket not in history.waiting and ticket not in history.leases:
                    served[index] += 1
                    current[index] = history.request(*clients[index])
        assert min(served) >= 2, f"seed {seed}"
