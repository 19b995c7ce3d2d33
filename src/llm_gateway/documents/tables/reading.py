"""Opens a table of any kind."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, TextIO

from ...errors import GatewayError, TooLargeError
from ...files.opening import open_file
from ...sizes import human
from .. import text
from . import delimited, dialects, header, json_rows, lines
from .header import Hints
from .table import MAX_COLUMNS, Table

MAX_BYTES = 2_000_000_000

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_JSON = (".json", ".jsonl", ".ndjson")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet")


@contextmanager
def open_table(source: Path | IO[bytes], name: str, hints: Hints) -> Iterator[tuple[Table, str]]:
    """The table, and a digest of its bytes. It is read from a copy, so a save during a long run mixes nothing.

    An open file may be a pipe. Its content tells its format, where its name does not.
    """
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_SPREADSHEETS:
        raise GatewayError(f"{name} is a {suffix} file. Save it as XLSX or CSV.")
    with tempfile.TemporaryFile() as copy:
        with open_file(source, name) if isinstance(source, Path) else nullcontext(source) as original:
            size, digest = source.stat().st_size if isinstance(source, Path) else 0, hashlib.sha256()
            while block := original.read(1 << 20):
                digest.update(block)
                copy.write(block)
                if max(size, copy.tell()) > MAX_BYTES:
                    raise TooLargeError(f"{name} is over {human(MAX_BYTES)}, the limit. Split it.")
        copy.seek(0)
        if suffix in (".xlsx", ".xlsm") or copy.read(4) == b"PK\x03\x04":
            from . import workbook

            yield workbook.table(name, copy, hints), digest.hexdigest()
            return
        try:
            # A byte that is not text goes through to the output as it is.
            with text.as_text(copy, name, MAX_BYTES, newline="", errors="surrogateescape") as decoded:
                is_named = bool(suffix) or isinstance(source, Path)
                table = _text_table(name, suffix, decoded, hints) if is_named else _unnamed(name, decoded, hints)
                yield table, digest.hexdigest()
        except UnicodeDecodeError as error:  # Which UTF-16 cannot do.
            raise GatewayError(f"{name} is damaged {error.encoding}: {error.reason}. Save it again.") from error


def _unnamed(name: str, decoded: TextIO, hints: Hints) -> Table:
    if json_rows.is_json(name, decoded):
        return _text_table(name, ".json", decoded, hints)
    if hints.header_row == 0 or _is_table(name, decoded, hints) or dialects.of_table(partial(lines.of, name, decoded)):
        table = _text_table(name, ".csv", decoded, hints)
        note = "as a table. For plain lines, save it as a .txt file."
    else:
        table = _text_table(name, ".txt", decoded, hints)
        note = "as plain lines. If it is a table, set --header-row."
    if hints == Hints():
        table.notes.append(f"Read {name} {note}")
    return table


def _text_table(name: str, suffix: str, decoded: TextIO, hints: Hints) -> Table:
    if suffix in _JSON:
        table = json_rows.json_table(name, decoded, is_named_lines=suffix != ".json")
    elif suffix in _SEPARATORS or _is_table(name, decoded, hints):
        table = delimited.table(name, decoded, _SEPARATORS.get(suffix, "\t"), hints)
    else:
        table = json_rows.plain_lines(name, decoded)
    if not decoded.encoding.lower().startswith("utf"):
        table.notes.append(f"Read as {decoded.encoding}.")
    return table


def _is_table(name: str, decoded: TextIO, hints: Hints) -> bool:
    if hints.header_row:
        return True
    first = next(lines.of(name, decoded), "")
    # Plain lines have the one column `text`.
    column, cells = hints.column, re.split(r'[,;\t|"]', first, maxsplit=MAX_COLUMNS)
    if column and (column.casefold() != json_rows.TEXT or (hints.header_row is None and header.names(cells, column))):
        return True
    # Excel's "Unicode Text" is a TSV named .txt.
    dialect = dialects.of_table(partial(lines.of, name, decoded)) if "\t" in first else None
    return dialect is not None and dialect.separator == "\t"
