"""Waits for a busy server.

Requests that were put off try again one at a time, oldest first, and new ones queue behind them. So every worker
obeys a pause that one was told of, and none starves on a server that takes fewer at once than we send.
"""

import math
from asyncio import Lock, sleep
from collections.abc import Awaitable, Callable
from time import monotonic

import tenacity

from ..errors import BusyError, GatewayError, StillBusyError
from .completion import Listener, Reply

MOST_SECONDS = 300
MOST_UNTOLD_SECONDS = 60
"""Where the server names no time. It outlasts a limit per minute, and a proxy's 503 may mean that nobody is there."""
_LEAST_PAUSE = 1
_backoff = tenacity.wait_exponential(min=_LEAST_PAUSE, max=16)


class WaitingRoom:
    """The requests to one model."""

    def __init__(self) -> None:
        self._turn = Lock()
        self._answered_at = -math.inf

    async def send(self, name: str, attempt: Callable[[], Awaitable[Reply]], listener: Listener) -> Reply:
        if self._turn.locked():
            listener.note_wait(f"{name} is busy: waiting for an earlier request")
        async with self._turn:
            pass
        refused_at, has_turn = math.inf, False

        def is_hopeless(state: tenacity.RetryCallState) -> bool:
            nonlocal refused_at
            refused_at = min(refused_at, monotonic())
            waited = monotonic() - max(refused_at, self._answered_at)
            if _error(state).seconds is None:
                return waited >= MOST_UNTOLD_SECONDS
            return waited + state.upcoming_sleep > MOST_SECONDS

        async def pause(seconds: float) -> None:
            nonlocal has_turn
            until = monotonic() + seconds
            listener.on_restart()
            has_turn = has_turn or await self._turn.acquire()
            while (left := until - monotonic()) > 0:
                listener.note_wait(f"{name} is busy: trying again in {math.ceil(left)} s")
                await sleep(min(left, 1))

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(BusyError), wait=_delay, stop=is_hopeless, sleep=pause, reraise=True
        )
        try:
            reply: Reply = await retrying(attempt)
        except BusyError as error:
            raise _given_up(name, error) from error
        finally:
            if has_turn:
                self._turn.release()
        self._answered_at = monotonic()
        return reply


def _error(state: tenacity.RetryCallState) -> BusyError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, BusyError)
    return error


def _delay(state: tenacity.RetryCallState) -> float:
    told = _error(state).seconds
    return _backoff(state) if told is None else max(told, _LEAST_PAUSE)


def _given_up(name: str, error: BusyError) -> GatewayError:
    advice = "Try again later, or use another model. A batch goes on where it stopped."
    if error.seconds and error.seconds > MOST_SECONDS:
        return GatewayError(
            f"{name} asks for a wait of {error.seconds:.0f} s, and the limit is {MOST_SECONDS}. {error} {advice}"
        )
    return StillBusyError(f"{name} is still busy, after several tries. {error} {advice}")
