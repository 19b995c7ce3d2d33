"""One daemon per state folder, chosen by `flock` on a file that is never deleted."""

import fcntl
import os
import socket
import struct
import sys
import time
from pathlib import Path

from .config import DaemonConfig
from .errors import SupervisorError
from .ticks import SILENT_PEER, TICK

_POLLS_PER_TICK = 50
_SOL_LOCAL, _LOCAL_PEERCRED, _LOCAL_PEERPID = 0, 1, 2  # <sys/un.h> on macOS


class Office:
    """The lock and the listening socket, held by the daemon until it exits."""

    def __init__(self, config: DaemonConfig, lock: int) -> None:
        self._config = config
        self._lock = lock
        config.socket.unlink(missing_ok=True)
        self.listener = socket.socket(socket.AF_UNIX)
        with config.socket_address() as address:
            self.listener.bind(address)
        self.listener.listen(socket.SOMAXCONN)
        self._socket_file = config.socket.stat()

    def is_held(self) -> bool:
        """False once either file has been deleted: clients can then no longer find this daemon."""
        return _is(self._config.lock, os.fstat(self._lock)) and _is(self._config.socket, self._socket_file)


def try_to_win(config: DaemonConfig) -> Office | None:
    config.make_folders()
    lock = os.open(config.lock, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    return Office(config, lock)


def stand(config: DaemonConfig) -> Office | None:
    """Become the daemon, or return None as soon as another one is listening."""
    for _ in range(SILENT_PEER * _POLLS_PER_TICK):
        if office := try_to_win(config):
            return office
        if rival := dial(config):
            rival.close()
            return None
        time.sleep(TICK / _POLLS_PER_TICK)
    raise SupervisorError(f"another process holds {config.lock} but does not listen. Delete that file, and try again.")


def dial(config: DaemonConfig) -> socket.socket | None:
    """A connection to the daemon, or None if none is listening. It succeeds even with a frozen one."""
    connection = socket.socket(socket.AF_UNIX)
    connection.setblocking(False)
    try:
        with config.socket_address() as address:
            connection.connect(address)
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        connection.close()
        return None
    except OSError as error:
        connection.close()
        raise SupervisorError(
            f"The daemon's socket {config.socket} cannot be reached: {error.strerror}. "
            "Delete it, or set LOCAL_LLM_STATE_DIR to a folder that you own."
        ) from error
    return connection


def peer_user(connection: socket.socket) -> int:
    """Who is at the other end, as the kernel knows it."""
    if sys.platform == "darwin":
        return int(struct.unpack_from("II", connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, 76))[1])
    else:
        return int(struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])


def peer_process(connection: socket.socket) -> int:
    """On macOS this fails once the peer has closed, which `peer_user` does not."""
    if sys.platform == "darwin":
        return connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
    else:
        return connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED)  # Its first field.


def _is(path: Path, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), file)
    except OSError:
        return False
