"""The table of formats. A file's content tells its format, and its name only settles doubts."""

import gzip
import importlib
import io
import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, cast

from ...errors import FileRefusedError
from ...files.masking.cells import Hide
from ...files.opening import copy_past
from ...sizes import human
from ..text import is_gzip, refusing_damage
from .extracted import Extracted, damaged, encrypted, too_large

MAX_BYTES = 300_000_000

_HEAD = 4096
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_LOCKED_OFFICE = "EncryptedPackage".encode("utf-16-le")


@dataclass(frozen=True)
class _Format:
    title: str
    suffixes: str
    start: bytes = b""
    """A pattern for how it begins."""
    member: str = ""
    """If it is a zip, a pattern for a file in it."""
    module: str = ""
    """Has `read(file, name)`, and is imported when it is first needed. If there is none, see `save_as`."""
    save_as: str = ""
    is_text: bool = False
    has_cells: bool = False
    """Its `read` also takes the way to hide one."""


_FORMATS = (
    _Format("PDF", ".pdf", start=rb"%PDF-\d", module="pdf"),
    _Format("Word document", ".docx .docm .dotx", member=r"word/document\d*\.xml", module="word", has_cells=True),
    _Format("Excel workbook", ".xlsx .xlsm .xltx", member=r"xl/workbook\.xml", module="excel", has_cells=True),
    _Format(
        "notebook",
        ".ipynb",
        start=rb'(?s)\{\s*"(?:cells|metadata|nbformat)".*"(?:cell_type|nbformat)"',
        module="notebook",
        is_text=True,
    ),
    _Format(
        "web page",
        ".html .htm .xhtml",
        start=rb"(?is)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html[\s>])",
        module="html",
        is_text=True,
        has_cells=True,
    ),
    _Format("PowerPoint file", ".pptx", member=r"ppt/presentation\.xml", save_as="PDF"),
    _Format("binary Excel workbook", ".xlsb", member=r"xl/workbook\.bin", save_as="XLSX"),
    _Format("OpenDocument file", ".odt .ods .odp", member=r"content\.xml", save_as="DOCX, XLSX or PDF"),
)


def extract(file: IO[bytes], name: str, hide: Hide = str) -> Extracted | None:
    """None if it is no document: plain text, source code or some other binary. Leaves the file at its start.

    `hide` is given each secret cell of a table.
    """
    try:
        with refusing_damage(name):
            return _extract(file, name, hide)
    finally:
        file.seek(0)


def _extract(file: IO[bytes], name: str, hide: Hide) -> Extracted | None:
    is_packed = is_gzip(file)
    head = gzip.GzipFile(fileobj=file).read(_HEAD) if is_packed else file.read(_HEAD)
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    named = next((each for each in _FORMATS if suffix in each.suffixes.split()), None)
    if head.startswith(_ZIP):
        file_or_copy = _unpacked(file, name) if is_packed else file
        return _read(_by_members(file_or_copy, name, named), file_or_copy, name, hide)
    if head.startswith(_OLD_OFFICE):
        raise _old_office(_unpacked(file, name) if is_packed else file, name)
    found = _by_start(head, name, named)
    return _read(found, _unpacked(file, name) if found and is_packed else file, name, hide)


def _by_start(head: bytes, name: str, named: _Format | None) -> _Format | None:
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if found := next((each for each in _FORMATS if each.start and re.match(each.start, start)), None):
        return found
    if named is None or named.is_text or (named.start and re.search(named.start, head)):
        return named
    if not head or (b"\0" in head and head[:2] not in (b"\xff\xfe", b"\xfe\xff")):
        raise damaged(name, named.title)
    return None  # Text under a document's name.


def _by_members(file: IO[bytes], name: str, named: _Format | None) -> _Format | None:
    try:
        members = zipfile.ZipFile(file).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(name, named.title if named else "archive") from error
    for each in _FORMATS:
        if each.member and any(map(re.compile(each.member, re.IGNORECASE).fullmatch, members)):
            return each
    return named if named and named.member else None


def _read(found: _Format | None, file: IO[bytes], name: str, hide: Hide) -> Extracted | None:
    if found is None:
        return None
    if not found.module:
        article = "an" if found.title[0] in "AEIOU" else "a"
        raise FileRefusedError(
            name, f"{article} {found.title}", f"That format is not read. Save it as {found.save_as}."
        )
    _rewind(file, name)
    read = importlib.import_module(f".{found.module}", __package__).read
    extracted: Extracted | None = read(file, name, hide) if found.has_cells else read(file, name)
    return extracted


def _old_office(file: IO[bytes], name: str) -> FileRefusedError:
    """Office also puts a new file into the old container, when it is given a password."""
    _rewind(file, name)
    if _LOCKED_OFFICE in file.read():
        return encrypted(name)
    return FileRefusedError(name, "in an old Office format", "That is not read. Save it as DOCX, XLSX or PDF.")


def _unpacked(file: IO[bytes], name: str) -> IO[bytes]:
    file.seek(0)
    copy = io.BytesIO()
    copy_past(MAX_BYTES, cast(IO[bytes], gzip.GzipFile(fileobj=file)), copy)
    _rewind(copy, name)
    return copy


def _rewind(file: IO[bytes], name: str) -> None:
    if file.seek(0, os.SEEK_END) > MAX_BYTES:
        raise too_large(name, human(MAX_BYTES))
    file.seek(0)
