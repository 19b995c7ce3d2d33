"""Entries left as small files, for the ledger to take in later. A command's end then waits for no database or lock."""

import json
import os
from contextlib import suppress
from pathlib import Path

from .records import Entry
from .savings import Credit

_FOLDER = "ledger-inbox"


def leave(state_dir: Path, entry: Entry) -> None:
    """Never fails: a sandbox or a full disk only loses the entry. It can have no usage."""
    fields = {name: value for name, value in vars(entry).items() if name != "usage"} | {"credit": vars(entry.credit)}
    draft = state_dir / _FOLDER / f"{entry.id}.part"
    with suppress(OSError):
        state_dir.mkdir(0o700, parents=True, exist_ok=True)
        draft.parent.mkdir(0o700, exist_ok=True)
        try:
            draft.write_text(json.dumps(fields), encoding="ascii")
            os.replace(draft, draft.with_suffix(".json"))
        finally:
            draft.unlink(missing_ok=True)


def waiting(state_dir: Path) -> dict[Path, Entry]:
    """Oldest first. Another window may be taking them in too."""
    found = {}
    for path in (state_dir / _FOLDER).glob("*.json"):
        with suppress(OSError, ValueError, TypeError, KeyError):
            fields = json.loads(path.read_bytes())
            found[path] = Entry(**fields | {"credit": Credit(**fields["credit"])})
    return dict(sorted(found.items(), key=lambda pair: pair[1].at))
