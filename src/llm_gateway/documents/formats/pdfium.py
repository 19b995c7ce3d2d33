"""A program: a PDF on standard input, and a line of JSON for each page on standard output.

PDFium is native code, is not safe in threads, and unpacks streams of any size. So it gets a process of its own, with
limits. This file imports nothing from the package, to start quickly.
"""

import contextlib
import ctypes
import io
import json
import math
import resource
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

_CAPTION_CHARS = 100  # A scanner may stamp its name or a number on a page.
_MOST_OBJECTS = 200  # Letters that were turned into outlines make more shapes than this. A frame makes fewer.


def main(most_pages: int, most_chars: int, most_bytes: int, most_seconds: int) -> None:
    sys.stdout = io.TextIOWrapper(sys.stdout.buffer, "utf-8", "replace")
    content = sys.stdin.buffer.read()
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_DATA: most_bytes, resource.RLIMIT_CPU: most_seconds}
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError, OSError):  # A lower one is in force, or macOS has none.
            resource.setrlimit(kind, (limit, limit))
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        print(json.dumps({"refusal": "encrypted" if is_locked else "damaged"}))
        return
    if len(document) > most_pages:
        print(json.dumps({"refusal": "pages"}))
        return
    bookmarks = defaultdict(list)
    for mark in document.get_toc():
        if target := mark.get_dest():
            bookmarks[target.get_index()].append((mark.level + 1, mark.get_title()))
    for index in range(len(document)):
        try:
            page = _page(document, index) | {"bookmarks": bookmarks[index]}
        except pypdfium2.PdfiumError:
            page = {"is_damaged": True}
        print(record := json.dumps(page, ensure_ascii=False))
        if (most_chars := most_chars - len(record)) < 0:  # Any number of pages may show one stored text.
            print(json.dumps({"refusal": "text"}))
            return


def _page(document: Any, index: int) -> dict[str, object]:
    if document.get_formtype():  # What was filled in is not yet part of the page.
        with contextlib.closing(document[index]) as page:
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with contextlib.closing(document[index]) as page:
        lines = list(_lines(page.get_textpage()))
        chars = sum(len(text) for text, _, _ in lines)
        return {"lines": lines, "is_picture": chars < _CAPTION_CHARS and _is_picture(page, has_text=chars > 0)}


def _lines(text_page: Any) -> Iterator[tuple[str, float, float]]:
    """Each with its size of type and its height on the page."""
    offset, matrix = 0, raw.FS_MATRIX()

    def size(index: int) -> float:
        raw.FPDFText_GetMatrix(text_page, index, matrix)
        return round(float(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d), 1)

    for line in text_page.get_text_range(errors="replace").split("\r\n"):
        units = len(line.encode("utf-16-le")) // 2
        if line.strip():
            ends = offset + len(line) - len(line.lstrip()), offset + units - 1 - len(line) + len(line.rstrip())
            first, last = (raw.FPDFText_GetCharIndexFromTextIndex(text_page, end) for end in ends)
            x, y = ctypes.c_double(), ctypes.c_double()
            raw.FPDFText_GetCharOrigin(text_page, first, x, y)
            yield line, min(size(first), size(last)), y.value
        offset += units + 2


def _is_picture(page: Any, *, has_text: bool) -> bool:
    objects = list(islice(page.get_objects(), _MOST_OBJECTS))
    boxes = [each.get_bounds() for each in objects if each.type == raw.FPDF_PAGEOBJ_IMAGE]
    if not has_text:
        return bool(boxes) or len(objects) == _MOST_OBJECTS
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > math.prod(page.get_size()) / 2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
