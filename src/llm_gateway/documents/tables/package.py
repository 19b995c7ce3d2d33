"""Looks through an XLSX's zipped parts for what openpyxl doesn't tell: their cost, and the merged cells.

A few megabytes of zip can hold minutes of parsing. Counting in the raw bytes is a hundred times faster than that.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field

from openpyxl.utils.cell import column_index_from_string

from ...errors import TooLargeError
from ...sizes import human


@dataclass(frozen=True)
class _Limit:
    what: str
    parts: str
    size: int
    elements: int


# Pictures, pivot caches and the like are never opened, and may be of any size.
_LIMITS = (
    _Limit("cells", r"(?!.*_rels/).*(worksheets/|/sheet)[^/]*\.xml", 500_000_000, 10_000_000),  # Two for each cell.
    _Limit("text", r".*sharedStrings[^/]*\.xml", 100_000_000, 2_000_000),  # Two for each different text.
    _Limit("formatting", r".*\.rels|[^/]*|docProps/.*\.xml|xl/(styles|workbook|theme/.*)\.xml", 30_000_000, 300_000),
)
_BLOCK = 1 << 20
_MOST_BLOCKS_IN_A_ROW = 16  # openpyxl holds the whole of a row or a text, at many times its size.
_END_OF_ROW = re.compile(rb"row[ >]|si>|mergeCell |hyperlink ")
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")


@dataclass
class Part:
    merges: dict[int, dict[int, int]] = field(default_factory=dict)
    """By the top row and the index of the left column, the bottom row."""
    has_formulas: bool = False


def survey(name: str, archive: zipfile.ZipFile) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    for limit in _LIMITS:
        members = [each for each in archive.infolist() if re.fullmatch(limit.parts, each.filename, re.IGNORECASE)]
        if sum(member.file_size for member in members) > limit.size:
            raise too_large(name, f"over {human(limit.size)} of {limit.what} once unpacked")
        elements = 0
        for member in members:
            part = parts[member.filename] = Part()
            for block in _blocks(name, archive, member):
                elements += block.count(b"<") - block.count(b"</")
                if elements > limit.elements:
                    raise too_large(name, f"over {limit.elements:,} XML elements of {limit.what}")
                part.has_formulas |= b"f>" in block
                for column, top, bottom in _MERGE.findall(block):
                    part.merges.setdefault(int(top), {})[column_index_from_string(column.decode()) - 1] = int(bottom)
    return parts


def too_large(name: str, amount: str) -> TooLargeError:
    return TooLargeError(f"{name} has {amount}, the limit for a workbook. Save the sheet as CSV.")


def _blocks(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Each ends between two tags."""
    rest, unbroken = b"", 0
    with archive.open(member) as file:
        while block := file.read(_BLOCK):
            unbroken = 0 if _END_OF_ROW.search(block) else unbroken + 1
            if unbroken > _MOST_BLOCKS_IN_A_ROW:
                raise too_large(name, f"a row of over {human(_MOST_BLOCKS_IN_A_ROW * _BLOCK)}")
            whole, end, rest = (rest + block).rpartition(b">")
            yield whole + end
