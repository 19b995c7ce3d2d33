"""Runs a command so that, for signals and the exit status, it is as if nothing stood between it and its caller.

The command stays in our process group. So it keeps the terminal, and job control or a kill of the group reaches it.
"""

import errno
import os
import resource
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from ..errors import NotStartedError

_FROM_KEYS = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (*_FROM_KEYS, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM)
_AWAITED = {signal.SIGCHLD, *_PASSED_ON}
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


class Child:
    """Made and waited for in the main thread, inside `holding_signals`."""

    def __init__(self, command: Sequence[str], output: int | None, mask: set[int]) -> None:
        actions = [] if output is None else [(os.POSIX_SPAWN_DUP2, output, each) for each in (1, 2)]

        def spawn(*words: str) -> int:
            return os.posix_spawnp(
                words[0], words, _environment(), file_actions=actions, setsigmask=mask, setsigdef=_IGNORED_BY_PYTHON
            )

        try:
            self._pid = spawn(*command)
        except (FileNotFoundError, ValueError):
            advice = "Check its name and any #! line. Shell syntax needs sh -c '...'."
            raise NotStartedError(f"{command[0]!r} was not found. {advice}", 127) from None
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                advice = "Check that it is an executable file."
                raise NotStartedError(f"{command[0]!r} cannot be run: {error.strerror}. {advice}", 126) from None
            self._pid = spawn("/bin/sh", "-c", 'exec "$@"', "sh", *command)  # A script without a #! line.

    def wait(self) -> int:
        """The exit status, or minus the signal that ended it."""
        while not (ended := os.waitpid(self._pid, os.WNOHANG))[0]:
            number, is_from_terminal = _next_signal()
            if number != signal.SIGCHLD and not (is_from_terminal and number in _FROM_KEYS):
                with suppress(PermissionError):  # It has become another user, as sudo does.
                    os.kill(self._pid, number)
        return os.waitstatus_to_exitcode(ended[1])


@contextmanager
def holding_signals() -> Iterator[set[int]]:
    """Yields the signals that were blocked before. Threads started inside inherit the hold."""
    handler = signal.signal(signal.SIGCHLD, lambda *_: None)  # A signal that is ignored may never be pending.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    try:
        yield set(mask)
    finally:
        # What is left was meant for the command, and must not end us before its output is printed.
        for number in signal.sigpending() & _AWAITED:
            signal.sigwait([number])
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGCHLD, handler)


def shell_status(code: int) -> int:
    return code if code >= 0 else 128 - code


def exit_like(code: int) -> NoReturn:
    """A shell stops a loop for Ctrl-C only if the command died by that signal, and not for a status of 130."""
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would replace the command's core file.
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    sys.exit(shell_status(code))


def is_in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _next_signal() -> tuple[int, bool]:
    """Also whether the terminal sent it, in which case the whole group has it already."""
    if sys.platform == "darwin":  # It does not tell who sent a signal.
        return signal.sigwait(_AWAITED), is_in_foreground()
    received = signal.sigwaitinfo(_AWAITED)
    return received.si_signo, received.si_code > 0  # The codes for a process's kill() are 0 and below.


def _environment() -> dict[bytes, bytes]:
    """As we were given it: in the C locale, Python sets LC_CTYPE for itself."""
    try:
        entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return dict(os.environb)
    return {name: value for name, equals, value in (each.partition(b"=") for each in entries) if name and equals}
