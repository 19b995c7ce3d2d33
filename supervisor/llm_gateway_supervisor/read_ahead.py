"""Has the system fetch a model's file from disk while the last engine stops and the next one starts."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

import psutil

from .protocol import Launch

_BLOCK = 2 * 2**20  # The kernel cuts a request for more down to what it reads ahead by itself.


def begin(launch: Launch) -> Callable[[], None]:
    """Returns what ends it."""
    is_over = threading.Event()
    for flag, path in pairwise(launch.arguments):
        if flag == "--model":
            threading.Thread(target=_request, args=(path, is_over), daemon=True).start()
    return is_over.set


def _request(path: str, is_over: threading.Event) -> None:
    if sys.platform != "linux":
        return
    with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        # The end of a file that does not fit would push its start out again.
        for start in range(0, min(os.fstat(file.fileno()).st_size, psutil.virtual_memory().available // 2), _BLOCK):
            if not is_over.is_set():
                os.posix_fadvise(file.fileno(), start, _BLOCK, os.POSIX_FADV_WILLNEED)
