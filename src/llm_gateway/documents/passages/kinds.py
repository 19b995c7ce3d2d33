"""What sort of text a file holds."""

from enum import StrEnum
from pathlib import PurePath


class Kind(StrEnum):
    CODE = "code"
    PROSE = "prose"
    JSON = "json"
    TABLE = "table"
    LOG = "log"
    DIFF = "diff"
    COMMITS = "commits"


def kind_of(name: str, start: str) -> Kind:
    """`start` is the first few thousand characters of the text."""
    kinds = {".py": Kind.CODE, ".json": Kind.JSON, ".csv": Kind.TABLE, ".log": Kind.LOG, ".diff": Kind.DIFF}
    return kinds.get(PurePath(name).suffix, Kind.PROSE)
