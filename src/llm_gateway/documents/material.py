"""The whole text of files, for a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

from ..errors import FileRefusedError, GatewayError
from ..files import discover, sources
from ..files.guard import Guard
from ..files.masking import quoted
from ..files.masking.known import Known
from ..progress import Progress
from . import loading

_NAMED = 3


@dataclass(frozen=True)
class Material:
    texts: dict[str, str]
    """By the file's name, in the order given."""
    notes: list[str]
    """What was left out."""
    secrets: Known


def gather(
    paths: Sequence[str],
    guard: Guard,
    stdin: IO[bytes] | None,
    limit: int,
    progress: Progress,
    copied_to: str | None = None,
) -> Material:
    """A file that is named outright must be read. One in a folder or glob is passed over with a note.

    Text that is `copied_to` a file of that name keeps its secrets, and from a web page to a web page its markup.
    """
    texts, notes, secrets = dict[str, str](), list[str](), list[str]()
    with sources.located(paths, guard, stdin, limit) as (found, skipped):
        for number, (name, opener) in enumerate(found):
            progress.count("reading files", number, len(found))
            is_raw = PurePath(name).suffix.lower() == PurePath(copied_to or "").suffix.lower() != ""
            try:
                with opener() as file:
                    document = loading.whole(file, name, limit, is_masked=copied_to is None, is_raw=is_raw)
                if not document.text.strip():
                    raise FileRefusedError(name, "empty", "Check the path.")
            except FileRefusedError as refusal:
                skipped.append(refusal)
                continue
            texts[name] = document.text
            notes += document.notes
            secrets += document.secrets
            if lost := document.text.count("\ufffd"):
                notes.append(f"Unreadable characters (\ufffd) in {quoted(name, 50)}: {lost:,}.")
            limit -= len(document.text)
    progress.say("working")
    named = {guard.show(guard.locate(path)) for path in paths}
    if fatal := [each for each in skipped if not texts or each.name.rstrip("/") in named]:
        raise GatewayError(" ".join(map(str, fatal[:_NAMED])))
    return Material(texts, [*_left_out(skipped), *notes], Known(secrets))


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(quoted(name, 50) for name in names[:_NAMED]) + more


def _left_out(skipped: Sequence[FileRefusedError]) -> list[str]:
    reasons = sorted({each.reason for each in skipped}, key=discover.IGNORED.__eq__)
    return [
        f"Left out as {reason}: {listed([each.name for each in skipped if each.reason == reason])}."
        for reason in reasons
    ]
