"""Remembers what is slow to find out about a file, for as long as that file stays the same."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .atomic import replacing

_MOST_KEPT = 16

_known: dict[tuple[Path, str], Any] = {}


def stamp(path: Path) -> str:
    """Changes when the file is replaced."""
    status = path.stat()
    return f"{path}:{status.st_size}:{status.st_mtime_ns}"


async def recall(store: Path, subject: Path, find_out: Callable[[], Any]) -> Any:
    """What `find_out` returns, which has to be JSON. `store` is only a cache, and may be lost or unwritable."""
    key = stamp(subject)
    if (store, key) not in _known:
        kept: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            kept |= json.loads(store.read_bytes())
        if key not in kept:
            kept[key] = await asyncio.to_thread(find_out)
            with suppress(OSError):
                store.parent.mkdir(0o700, parents=True, exist_ok=True)  # It may be the first thing in the state folder.
                with replacing(store) as draft:
                    draft.write_text(json.dumps(dict(list(kept.items())[-_MOST_KEPT:])))
        _known[store, key] = kept[key]
    return _known[store, key]
