"""Installation steps that can be killed at any moment, and run again."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import GatewayError
from ..sizes import human


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Two installers in one folder would append to the same partial files."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".install.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GatewayError(f"Another setup or pull is writing to {folder}. Wait for it to end.") from None
        yield


@contextmanager
def staged(final: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `final` if the block ends well."""
    draft, old = final.with_name(f".{final.name}.new"), final.with_name(f".{final.name}.old")
    for folder in (draft, old):
        shutil.rmtree(folder, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if final.exists():
            final.rename(old)
        draft.rename(final)
    finally:
        for folder in (draft, old):
            shutil.rmtree(folder, ignore_errors=True)


def need_space(folder: Path, size: int) -> None:
    if (free := shutil.disk_usage(folder).free) < size:
        raise GatewayError(
            f"{folder} has {human(free)} free, and this needs {human(size)}. "
            "Free some space, or set LOCAL_LLM_PROJECT_DIR to a folder on another disk."
        )
