"""One call of Claude Code's Bash tool, as the shell prefix sees it: a script, and the file that holds its output."""

import fcntl
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

_WORD = r"""(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s'"\\])++"""
# source SNAPSHOT && ... && eval 'COMMAND' < /dev/null && pwd -P >| FILE
_ENDING = re.compile(rf"(?:^|&& )eval ({_WORD})(?: < /dev/null)? && pwd -P >\| {_WORD}\Z", re.DOTALL)
_MACOS_PATH_BYTES = 1024


def command_in(script: str) -> str | None:
    found = _ENDING.search(script)
    return shlex.split(found[1])[0] if found else None


def open_output(descriptor: int) -> IO[bytes] | None:
    """The file behind a descriptor that can only append, open to read and write. None if it is not a task's output."""
    if sys.platform == "darwin":
        way_in = os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_MACOS_PATH_BYTES)).rstrip(b"\0"))
    else:
        way_in = f"/proc/self/fd/{descriptor}"
    return open(way_in, "r+b") if Path(os.path.realpath(way_in)).match("tasks/*.output") else None


def is_sandboxed() -> bool:
    return bool(os.environ.get("SANDBOX_RUNTIME"))


def project_folder(output: IO[bytes]) -> Path:
    """Claude Code's temporary one. We can always write to it, and Claude can always read it without asking."""
    return Path(os.path.realpath(output.name)).parents[2]  # TEMPORARY/PROJECT/SESSION/tasks/ID.output


def is_still_in_use(output: IO[bytes]) -> bool:
    """Whether a process that began after the prefix has the file open, as a child that outlives its command does."""
    import psutil  # Slow to load, and most outputs are left alone before it is needed.

    # In the sandbox, /proc numbers the processes otherwise than getpid does.
    us = psutil.Process(int(os.readlink("/proc/self")) if sys.platform == "linux" else None)
    prefix, path = psutil.Process(us.ppid()), os.path.realpath(output.name)
    for process in psutil.process_iter():
        with suppress(psutil.Error, RuntimeError):  # macOS gives the latter for descriptors that it will not list.
            is_later = (process.create_time(), process.pid) > (prefix.create_time(), prefix.pid)
            if is_later and process.pid != us.pid and any(file.path == path for file in process.open_files()):
                return True
    return False


def overwrite(output: IO[bytes], text: bytes) -> None:
    """Writes before it cuts: the file is never empty, and needs no more of the disk than it has."""
    descriptor = output.fileno()
    start, written = os.pread(descriptor, len(text), 0), 0
    try:
        written = os.pwrite(descriptor, text, 0)
    finally:
        if written == len(text):
            os.ftruncate(descriptor, written)
        else:
            os.pwrite(descriptor, start, 0)
