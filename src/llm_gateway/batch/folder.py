"""A folder or glob as a table, with a row for each file."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..documents import loading
from ..documents.material import listed
from ..documents.tables.reading import MAX_BYTES
from ..documents.tables.table import Row, Table
from ..errors import FileRefusedError, GatewayError, TooLargeError
from ..files import discover
from ..files.guard import Guard
from ..files.opening import open_file
from ..progress import Progress
from ..sizes import human
from ..storage.atomic import is_draft

PATH = "path"

_MOST_BYTES_IN_A_CHAR = 4
_NAMED = 3
_TOO_LONG = "too long", "It is far more than the model's context holds."


@contextmanager
def open_folder(
    name: str, guard: Guard, ours: Sequence[Path], longest: int, progress: Progress
) -> Iterator[tuple[Table, str]]:
    """The table, and a digest of it. Each file is read once, so a save during a long run mixes nothing.

    What is at or under one of `ours` is no input. `longest` is the most characters that the model could take.
    """
    found, refusals = discover.discover([name], guard)
    found = [each for each in found if not (is_draft(each.path) or any(map(each.path.is_relative_to, ours)))]
    ignored = [each.name for each in refusals if each.reason == discover.IGNORED]
    faults = {each.name: each for each in refusals if each.reason != discover.IGNORED}
    spans: dict[str, tuple[int, int]] = {}
    unread: list[str] = []
    masked: list[str] = []
    with tempfile.TemporaryFile() as texts:
        for number, file in enumerate(found, 1):
            progress.count("reading files", number, len(found))
            try:
                document = _text_of(file, longest)
            except FileRefusedError as refusal:
                faults[file.name] = refusal
                continue
            unread += document.notes
            if document.secrets:
                masked.append(file.name)
            spans[file.name] = texts.tell(), texts.write(document.text.encode(errors="replace"))
            if texts.tell() > MAX_BYTES:
                raise TooLargeError(f"{name} has over {human(MAX_BYTES)} of text, the limit. Narrow it.")
        texts.flush()
        if not spans:
            causes = [*faults.values(), *(each for each in refusals if each.reason == discover.IGNORED)]
            cause = " ".join(map(str, causes[:_NAMED])) or "The output and the examples do not count."
            raise GatewayError(f"{name} has no file that can be read. {cause}")

        def rows() -> Iterator[Row]:
            for path in sorted(spans.keys() | faults.keys()):
                if path in spans:
                    start, size = spans[path]
                    yield Row({PATH: path}, text=os.pread(texts.fileno(), size, start).decode())
                else:
                    yield Row({PATH: path}, str(faults[path]).removeprefix(f"{path} is "))

        digest = hashlib.sha256()
        for row in rows():
            digest.update(json.dumps([row.values[PATH], row.text]).encode())
        notes = [f"Skipped as {discover.IGNORED}: {listed(ignored)}."] * bool(ignored)
        notes += [f"The model saw … in place of secrets in {listed(masked)}."] * bool(masked)
        notes += [note[:200] for note in unread[:1]]
        notes += [f"{len(unread) - 1:,} more parts of documents were not read."] * (len(unread) > 1)
        yield Table(name, rows, {PATH: PATH}, notes), digest.hexdigest()


def _text_of(found: discover.Found, longest: int) -> loading.Text:
    try:
        with open_file(found.path, found.name) as file:
            document = loading.whole(file, found.name, longest * _MOST_BYTES_IN_A_CHAR)
    except TooLargeError:
        raise FileRefusedError(found.name, *_TOO_LONG) from None
    content = re.sub("\r\n?", "\n", document.text)
    if len(content) > longest:
        raise FileRefusedError(found.name, *_TOO_LONG)
    return replace(document, text=content)
