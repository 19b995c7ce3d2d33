"""The one way from an opened file to text or rows, for every feature.

A table's cells are masked first, while their columns are still known. Then the masker reads all of the text.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import IO, cast

from ..files import masking
from ..files.masking import MASK, cells, mask
from ..files.masking.cells import Hide
from ..files.masking.known import Known
from . import formats, secret_cells, text
from .plain import plain
from .tables.header import Hints
from .tables.json_stream import DECODER
from .tables.reading import open_table
from .tables.table import Row, Table, as_text

_PIECE = 64 * 1024


@dataclass(frozen=True)
class Stream:
    pieces: Iterator[str]
    """Masked, and with the file's own lines."""
    places: Sequence[tuple[int, str]] | None
    """As in `formats.Extracted`. None if it is no document."""
    notes: list[str]
    """What was not read."""


@dataclass(frozen=True)
class Text:
    text: str
    secrets: list[str]
    notes: list[str]


@contextmanager
def stream(file: IO[bytes], name: str, limit: int) -> Iterator[Stream]:
    """In bounded memory, unless it is a document. `limit` is in bytes."""
    with _opened(file, name, limit, _masked) as (decoded, document):
        pieces = _plain(decoded) if document else secret_cells.hidden(name, _plain(decoded), _masked)
        yield Stream(masking.mask_stream(pieces), document.places if document else None, _notes(document))


def whole(file: IO[bytes], name: str, limit: int, *, is_masked: bool = True, is_raw: bool = False) -> Text:
    """Text that is not masked is for copying into the user's own file. `is_raw` leaves a web page its markup."""
    secrets: list[str] = []

    def hide(secret: str) -> str:
        secrets.append(secret)
        return MASK if is_masked else secret

    with _opened(file, name, limit, hide, is_raw=is_raw) as (decoded, document):
        content = plain(decoded.read()) if is_masked else decoded.read()
    if not document:
        content = "".join(secret_cells.hidden(name, [content], hide))
    elif document.places:  # In a document's text, a carriage return parts paragraphs.
        content = content.replace("\r", "\n")
    return Text(masking.replaced(content, masking.find(content), hide), secrets, _notes(document))


def masked_text(name: str, content: str) -> str:
    """For text that comes from no file, such as what a model has written."""
    return mask("".join(secret_cells.hidden(name, [content], _masked)))


def secrets_in(name: str, content: str) -> list[str]:
    secrets: list[str] = []
    same = "".join(secret_cells.hidden(name, [content], partial(_kept, secrets)))
    return secrets + [same[start:end] for start, end in masking.find(same)]


@contextmanager
def masked_table(file: IO[bytes], name: str) -> Iterator[Table]:
    """Only the cells that a heading or a key gives away are masked. Mask each value that is shown."""
    with open_table(file, name, Hints()) as (table, _):
        secret = SecretCells(table)
        keys = dict.fromkeys(secret.in_header, MASK)

        def rows() -> Iterator[Row]:
            for row in table.rows():
                values = secret.hidden(row, _masked)
                yield Row({keys.get(key, key): each for key, each in values.items()} if keys else values, row.fault)

        yield replace(table, rows=rows, headings={keys.get(key, key): keys.get(key, key) for key in table.headings})


def masked_json(file: IO[bytes], name: str, limit: int) -> object:
    """Masked as a table is. Raises what the parser raises."""
    with text.as_text(file, name, limit, newline="", errors="replace") as decoded:
        return cells.in_record(DECODER.decode(decoded.read()), _masked)


class SecretCells:
    """Those of a table's rows. Making it masks the notes, and reads the top rows, so no others may be under way."""

    def __init__(self, table: Table) -> None:
        top = [row.values for row in islice(table.rows(), cells.TOP_ROWS) if row.text is None]
        self._keys = list(table.headings)
        headings = ["" if heading == f"column_{n}" else heading for n, heading in enumerate(table.headings.values(), 1)]
        self._layout = cells.layout_of([headings, *([as_text(row.get(key)) for key in self._keys] for row in top)])
        # A name with its secret may have been taken for the header, which the notes quote.
        self.in_header = [headings[at] for at in self._layout.hidden(0, headings)]
        table.notes[:] = [mask(note, Known(self.in_header)) for note in table.notes]

    def of(self, row: Row) -> list[str]:
        secrets = list(self.in_header)
        self.hidden(row, partial(_kept, secrets))
        return secrets

    def hidden(self, row: Row, hide: Hide) -> Mapping[str, object]:
        values = cast(dict[str, object], cells.in_record(row.values, hide))
        if self._layout:
            # A row with a fault has more cells than the header.
            keys = list(row.values) if row.fault else self._keys
            texts = [each if isinstance(each := row.values.get(key), str) else as_text(each) for key in keys]
            for at in self._layout.hidden(cells.TOP_ROWS, texts, len(keys) if row.fault else 0):
                values[keys[at]] = hide(texts[at])
        return values


@contextmanager
def _opened(
    file: IO[bytes], name: str, limit: int, hide: Hide, *, is_raw: bool = False
) -> Iterator[tuple[IO[str], formats.Extracted | None]]:
    if is_raw or not (document := formats.extract(file, name, hide)):
        with text.as_text(file, name, limit, newline="\n", errors="replace") as decoded:
            yield decoded, None
    elif len(document.text) > limit:
        raise text.past_limit(name, limit)
    else:
        yield io.StringIO(document.text, newline="\n"), document


def _plain(decoded: IO[str]) -> Iterator[str]:
    # Beside line feeds, a carriage return only redraws its line. Without any, it is what ends one.
    has_line_feeds = any("\n" in piece for piece in iter(partial(decoded.read, _PIECE), ""))
    decoded.seek(0)
    while piece := decoded.read(_PIECE) + decoded.readline(_PIECE):
        yield plain(piece) if has_line_feeds else plain(piece).replace("\r", "\n")


def _notes(document: formats.Extracted | None) -> list[str]:
    """They may be cut before they are shown."""
    return list(map(mask, document.notes)) if document else []


def _masked(secret: str) -> str:
    return MASK


def _kept(secrets: list[str], secret: str) -> str:
    secrets.append(secret)
    return secret
