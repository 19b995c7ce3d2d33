"""Diffs and `git log`: a commit with its own message, and each hunk under its file."""

import re
from collections.abc import Iterator

from .passage import Passage, Title
from .tiling import LINES, Opening, line_starts, tile

COMMIT = r"(?:(?:[*|][*|/\\ ]{0,40})?commit |changeset: +\d+:|From (?=\w{40,64} Mon))(?P<hash>[0-9a-f]{7,64})\b"
ONE_LINE_COMMIT = r"[*|/\\ ]{0,40}+(?<!^ )(?P<short>[0-9a-f]{7,40}) "
_PART = re.compile(
    rf"\n(?:{COMMIT}"
    r"|diff --(?:git|cc|combined) (?P<paths>.*)"
    r"|(?:diff .*\n)?--- (?P<old>.*)\n\+\+\+ (?P<new>.*)(?=\n@@)"
    r"|@@+ -\d"
    rf"|{ONE_LINE_COMMIT})",
    re.MULTILINE,
)
_SUBJECT = re.compile(r"\n(?:[|/\\ ]{0,40} {4}|Subject: (?:\[.{0,40}?\] )?|summary: +)([^\s|].{0,99})")
_LONGEST_HEADER = 1000


def split_changes(text: str) -> list[Passage]:
    return tile(text, _openings(text), LINES)


def _openings(text: str) -> Iterator[Opening]:
    parts = list(line_starts(_PART, text))
    has_headers = any(part["hash"] for part in parts)
    commit: Title = ()
    file: Title = ()
    in_file_header = False
    for part, end in zip(parts, [*(part.start() for part in parts), len(text)][1:], strict=True):
        start = part.start()
        if part["short"] and has_headers:
            continue
        if name := part["hash"] or part["short"]:
            subject = _SUBJECT.search(text, start, min(end, start + _LONGEST_HEADER)) if part["hash"] else None
            commit, file = (f"{name[:12]} {subject[1].strip()}" if subject else name[:12],), ()
            in_file_header = False
            yield Opening(start, commit)
        elif part["paths"] is not None or part["new"] is not None:
            if part["paths"] is not None or not in_file_header:
                file = (_path(part),)
                yield Opening(start, commit + file)
            in_file_header = True
        elif in_file_header:
            in_file_header = False
        else:
            yield Opening(start, commit + file)


def _path(header: re.Match[str]) -> str:
    if (paths := header["paths"]) is not None:
        paths = paths.replace('"', "").strip()
        return paths.rpartition(" b/" if " b/" in paths else " ")[2]
    path = header["old" if header["new"].startswith("/dev/null") else "new"]
    return re.sub(r"^[ab]/", "", path.partition("\t")[0].strip())
