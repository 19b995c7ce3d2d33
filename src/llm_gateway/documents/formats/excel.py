"""Excel workbooks. Each row carries its headings, so that it can be understood alone."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import IO

from ...errors import FileRefusedError, GatewayError, TooLargeError
from ...files.masking.cells import Hide, layout_of
from ..tables import grid, header, workbook
from ..tables.table import as_text, extent
from .extracted import Extracted, Transcript, damaged, heading, too_large, verbatim


def read(file: IO[bytes], name: str, hide: Hide) -> Extracted:
    transcript, cells = Transcript(name), 0
    try:
        with workbook.opened(name, file) as book:
            for title in book.visible:
                rows = book.rows(title)
                if (cells := cells + sum(map(workbook.cost, rows))) > workbook.MAX_CELLS:
                    raise too_large(name, f"{workbook.MAX_CELLS:,} cells, with the empty ones")
                for index, (number, line) in enumerate(_lines(name, rows, hide)):
                    if not index:
                        transcript.add(f"sheet {title}", heading(1, title))
                    transcript.add(f"sheet {title}, row {number}", verbatim(line))
    except FileRefusedError:
        raise
    except TooLargeError as error:
        raise FileRefusedError(name, "too large", f"It{str(error).removeprefix(name)}") from error
    except GatewayError as error:
        raise damaged(name, "Excel workbook") from error
    hidden = ", ".join(map(repr, book.hidden))
    return transcript.finish(*[f"In {name}, hidden sheets were not read: {hidden[:200]}."] if hidden else [])


def _lines(name: str, rows: workbook.Rows, hide: Hide) -> Iterator[tuple[int, str]]:
    top = next((index for index, cells in enumerate(rows) if extent(cells)), None)
    if top is None:
        return
    sample = grid.sample_of(name, rows[top:])
    found = header.find(sample, None) if header.usual_extent(sample) > 1 else None
    layout = layout_of(list(map(_shown, cells)) for cells in rows[top:])
    headings: list[str] = []
    for index, cells in enumerate(rows):
        values = layout.applied(index - top, list(map(_shown, cells)), hide)
        pairs = zip_longest(headings, values, fillvalue="")
        if line := " | ".join(f"{key}: {value}" if key else value for key, value in pairs if value):
            yield index + 1, line
        if index - top == found:
            headings = values


def _shown(cell: object) -> str:
    """Excel shows 15 digits at most, so 0.1 + 0.2 is 0.3."""
    return f"{cell:.15g}" if isinstance(cell, float) else " ".join(as_text(cell).split())
