"""Tells a frozen sidecar from a slow one. Pure: it is fed once a tick."""

from . import ticks

FROZE = "froze"

_BUSY_CPU_SECONDS = 0.05 * ticks.TICK


class Watchdog:
    def __init__(self) -> None:
        self._cpu_seconds: float | None = None
        self._stuck = 0
        self._idle = 0
        self._loading = 0

    def advanced(self) -> None:
        """The sidecar has shown a sign of life, or has nothing to do."""
        self._cpu_seconds, self._stuck, self._idle = None, 0, 0

    def tick(self, cpu_seconds: float, *, loading: bool) -> str | None:
        """Returns what is wrong, once the sidecar should be killed."""
        # One batch of a long prompt can take minutes on a slow processor, with nothing to report meanwhile.
        busy = self._cpu_seconds is not None and cpu_seconds - self._cpu_seconds > _BUSY_CPU_SECONDS
        self._cpu_seconds = cpu_seconds
        self._stuck += 1
        self._idle = 0 if busy else self._idle + 1
        self._loading += loading
        if self._idle > ticks.STALLED_IDLE:
            return FROZE
        if self._stuck > ticks.STALLED_BUSY or self._loading > ticks.LONGEST_LOAD:
            return "stopped making progress"
        return None
