"""The whole text of files, for a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

from ..errors import FileRefusedError, GatewayError
from ..files import discover, sources
from ..files.guard import Guard
from ..files.masking import mask, quoted
from ..progress import Progress
from . import formats, text
from .formats import Extracted

_NAMED = 3


@dataclass(frozen=True)
class Material:
    texts: dict[str, str]
    """By the file's name, in the order given."""
    notes: list[str]
    """What was left out."""


def text_of(file: IO[bytes], name: str, limit: int, *, is_raw: bool = False) -> Extracted:
    """A document's text, or a text file as it is. `limit` is in bytes."""
    if not is_raw and (document := formats.extract(file, name)):
        if len(document.text) > limit:
            raise text.past_limit(name, limit)
        return document
    with text.as_text(file, name, limit, newline="\n", errors="replace") as decoded:
        return Extracted(decoded.read())


def gather(
    paths: Sequence[str], guard: Guard, stdin: IO[bytes] | None, limit: int, progress: Progress, raw_suffix: str = ""
) -> Material:
    """A file that is named outright must be read. One in a folder or glob is passed over with a note."""
    texts, notes = dict[str, str](), list[str]()
    with sources.located(paths, guard, stdin, limit) as (found, skipped):
        for number, (name, opener) in enumerate(found):
            progress.count("reading files", number, len(found))
            is_raw = PurePath(name).suffix.lower() == raw_suffix.lower() != ""
            try:
                with opener() as file:
                    document = text_of(file, name, limit, is_raw=is_raw)
                if not document.text.strip():
                    raise FileRefusedError(name, "empty", "Check the path.")
            except FileRefusedError as refusal:
                skipped.append(refusal)
                continue
            # In a document's text, a carriage return parts paragraphs.
            texts[name] = document.text.replace("\r", "\n") if document.places else document.text
            notes += map(mask, document.notes)
            if lost := document.text.count("\ufffd"):
                notes.append(f"Unreadable characters (\ufffd) in {quoted(name, 50)}: {lost:,}.")
            limit -= len(document.text)
    progress.say("working")
    named = {guard.show(guard.locate(path)) for path in paths}
    if fatal := [each for each in skipped if not texts or each.name.rstrip("/") in named]:
        raise GatewayError(" ".join(map(str, fatal[:_NAMED])))
    return Material(texts, [*_left_out(skipped), *notes])


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(quoted(name, 50) for name in names[:_NAMED]) + more


def _left_out(skipped: Sequence[FileRefusedError]) -> list[str]:
    reasons = sorted({each.reason for each in skipped}, key=discover.IGNORED.__eq__)
    return [
        f"Left out as {reason}: {listed([each.name for each in skipped if each.reason == reason])}."
        for reason in reasons
    ]
