"""How many threads a model should be given."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

CGROUPS, OWN_CGROUP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable() -> int:
    return min([_physical(), *_limits()])


def thread_flags() -> tuple[str, ...]:
    """The engine starts a thread for each core of the machine. They wait for each other by spinning, so where a
    container or an affinity mask allows fewer, it crawls."""
    return ("--threads", str(allowed)) if (allowed := usable()) < _physical() else ()


def _physical() -> int:
    return psutil.cpu_count(logical=False) or 1


def _limits() -> Iterator[int]:
    if sys.platform == "linux":
        yield len(os.sched_getaffinity(0))
    with suppress(OSError):
        own = CGROUPS / OWN_CGROUP.read_text().rpartition("0::/")[2].strip()
        # A quota on any group above ours binds us too.
        for folder in (own, *own.parents):
            yield from _quota(folder / "cpu.max")
    yield from _quota(CGROUPS / "cpu/cpu.cfs_quota_us", CGROUPS / "cpu/cpu.cfs_period_us")


def _quota(*files: Path) -> Iterator[int]:
    with suppress(OSError, ValueError):  # No such file, or "max".
        quota, period = map(int, " ".join(file.read_text() for file in files).split())
        if quota > 0:
            yield max(1, quota // period)
