"""Finds the port for the next sidecar, without ever touching another program's."""

import socket
import sys
from contextlib import suppress

import psutil

from .config import DaemonConfig
from .errors import StartError

HOST = "127.0.0.1"


def choose(config: DaemonConfig) -> int:
    if config.port and is_free(config.port):
        return config.port
    if config.port_required:
        raise StartError(
            f"Port {config.port}, set by LOCAL_LLM_PORT, is held by {holder(config.port)}. "
            "Close that program, or change or unset LOCAL_LLM_PORT and run `llm-gateway stop`."
        )
    return _bind(HOST, 0)


def is_free(port: int) -> bool:
    try:
        _bind(HOST, port)
        if sys.platform == "darwin":  # BSD lets a loopback socket shadow a stranger's wildcard one.
            _bind("", port)
    except OSError:
        return False
    return True


def holder(port: int) -> str:
    # Per process, because macOS shows the system-wide table to root only.
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if any(c.laddr.port == port and c.status == "LISTEN" for c in process.net_connections("tcp")):
                return f"{process.name()} (pid {process.pid})"
    return "a program of another user, or is reserved by the system"


def _bind(host: str, port: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # Else TIME_WAIT looks taken.
        probe.bind((host, port))
        return int(probe.getsockname()[1])
