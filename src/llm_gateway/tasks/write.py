"""An instruction and any files go in, and one new file comes out."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from ..batch import kept
from ..documents import material
from ..errors import GatewayError, PromptTooLongError, TooLargeError
from ..files.guard import Guard
from ..files.masking.known import Known
from ..ledger import savings
from ..models.model import LocalModel, Model
from ..progress import Progress
from ..sizes import human
from ..storage.atomic import creating
from ..writing import composing, receipt, rewriting
from ..writing.author import Author
from ..writing.commission import EACH, MERGE, Commission
from ..writing.fidelity import Aim
from ..writing.parts import Part
from ..writing.receipt import Receipt
from ..writing.scribe import Scribe
from .window import Window

MAX_BYTES = 20_000_000

_FOLDER = "writes"
_NO_INPUT = "There was no input, so it comes from the instruction alone."  # As when a piped diff is empty.
_WAYS = {None: composing.at_once, EACH: rewriting.each, MERGE: composing.merge}


async def write(
    window: Window, commission: Commission, guard: Guard, progress: Progress, stdin: IO[bytes] | None = None
) -> Receipt:
    started, name = time.monotonic(), commission.output_path
    model = window.model(commission.model)
    if isinstance(model, LocalModel):
        model.check()
    output = _free_place(name, guard)
    with window.recording("write", model) as entry:
        given = await progress.in_thread(lambda: _read(commission, model, guard, stdin, progress))
        files = [Part(each, 1, text) for each, text in given.texts.items()]
        place = _progress_file(window.settings.state_dir, output, commission, model)
        scribe = Scribe(window.dispatcher.withholding(given.secrets), model, entry.usage, _waiting_notes(progress))
        aim, sources = Aim.of(commission, files), [file.text for file in files]
        withheld = Known() if isinstance(model, LocalModel) else given.secrets
        author = Author(commission, aim, scribe, place, progress, withheld)
        draft = await _WAYS[commission.split](author, files)
        data = draft.text.encode(errors="replace")
        _save(data, name, guard)
        place.unlink(missing_ok=True)
        result = Receipt(
            entry.id,
            name,
            model.name,
            bytes=len(data),
            lines=len(data.splitlines()),
            parts=draft.parts,
            seconds=round(time.monotonic() - started, 2),
            first_lines=receipt.first_lines(draft.text, name, given.secrets),
            warnings=await progress.in_thread(lambda: receipt.warnings(draft, aim, name, sources, withheld)),
            notes=[*([] if files else [_NO_INPUT]), *given.notes, *receipt.notes(draft, author.resumed, withheld)],
        )
        entry.reply = savings.tokens(result.text)
        entry.credit = savings.for_writing(commission.instruction, sources, draft.text)
        return result


def _free_place(name: str, guard: Guard) -> Path:
    output = guard.output(name)
    if os.path.lexists(guard.locate(name)) or name.endswith("/"):
        kind = "is a folder" if name.endswith("/") or output.is_dir() else "exists, and is never overwritten"
        raise GatewayError(f"{name} {kind}. Choose a new file's name.")
    return output


def _read(
    commission: Commission, model: Model, guard: Guard, stdin: IO[bytes] | None, progress: Progress
) -> material.Material:
    limit = MAX_BYTES if commission.split else min(MAX_BYTES, model.most_prompt_bytes)
    try:
        return material.gather(commission.paths, guard, stdin, limit, progress, copied_to=commission.output_path)
    except TooLargeError as error:
        if commission.split:
            raise TooLargeError(f"The input is over {human(limit)}, the limit. Do it in several calls.") from error
        raise PromptTooLongError(
            f"The input is too long: it has over {human(limit)}, and the context holds {model.context} tokens. "
            f"Nothing was cut. {composing.SPLIT_ADVICE}"
        ) from error


def _progress_file(state_dir: Path, output: Path, commission: Commission, model: Model) -> Path:
    """Named for all that a part's result depends on, besides its own text."""
    oldest = time.time() - kept.KEPT_DAYS * 24 * 3600
    for path in (state_dir / _FOLDER).glob("*.sqlite3*"):
        with suppress(OSError):
            if path.stat().st_mtime < oldest:
                path.unlink()
    job = [str(output), commission.instruction.strip(), commission.split, model.name, model.identity]
    return state_dir / _FOLDER / f"{kept.key_of(json.dumps(job)).hex()}.sqlite3"


def _waiting_notes(progress: Progress) -> Callable[[str], None]:
    """While parts are being counted, no single part's tokens are shown."""
    return lambda note: None if progress.total else progress.say(note)


def _save(data: bytes, name: str, guard: Guard) -> None:
    try:
        with creating(_free_place(name, guard)) as draft:  # Much time may have passed since it was checked.
            draft.write_bytes(data)
    except OSError as error:
        raise GatewayError(f"{name} cannot be written: {error.strerror}. See to that, and repeat the call.") from error
