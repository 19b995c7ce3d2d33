"""Files that appear whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def is_draft(path: Path) -> bool:
    return bool(re.fullmatch(r"\..+\.(?:llm-gateway|\d+)\.tmp", path.name))


@contextmanager
def replacing(path: Path, *, is_locked: bool = False) -> Iterator[Path]:
    """Yields a path to write to, which becomes `path` if the block ends well.

    A caller that holds a lock on the file says so. Its draft then has a fixed name, so that one left by a killed run
    is cleared away by the next.
    """
    path = path.resolve()  # A linked file stays linked.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{'llm-gateway' if is_locked else os.getpid()}.tmp")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
