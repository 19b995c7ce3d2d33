"""Turns the files, folders and globs that a call names into files."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import bracex
from wcmatch import glob

from ..errors import FileRefusedError, GatewayError, UsageError
from .guard import Guard
from .ignore import Ignore

MAX_FILES = 20_000
MAX_ENTRIES = 500_000
MAX_ALTERNATIVES = 256
IGNORED = "ignored by git"

_GLOB = re.compile(r"[*?\[{]")
_IGNORED = IGNORED, "Name a file outright to read it all the same."


@dataclass(frozen=True)
class Found:
    name: str
    path: Path


def discover(names: Sequence[str], guard: Guard) -> tuple[list[Found], list[FileRefusedError]]:
    """The files in the order named, each once, and what was passed over."""
    found: dict[Path, Found] = {}
    skipped: dict[str, FileRefusedError] = {}
    for name in names:
        for each in _expand(guard.locate(name), guard):
            try:
                if isinstance(each, FileRefusedError):
                    raise each
                real = guard.readable(each)
                found.setdefault(real, Found(guard.show(each), real))
            except FileRefusedError as refusal:
                skipped[refusal.name] = refusal
            if len(found) > MAX_FILES:
                raise GatewayError(f"{name} makes it more than {MAX_FILES:,} files, the limit. Narrow the paths.")
    read = {each.name for each in found.values()}
    return list(found.values()), [refusal for name, refusal in skipped.items() if name not in read]


def is_folder_or_glob(path: Path) -> bool:
    folder, pattern = _split(path)
    return os.path.isdir(folder) and (not pattern.parts or bool(_GLOB.search(str(pattern))))


def _split(path: Path) -> tuple[Path, Path]:
    # A name that exists is no glob, whatever it holds: think of pages/[id].tsx.
    existing = next(each for each in (path, *path.parents) if os.path.lexists(each))
    return existing, path.relative_to(existing)


def _expand(path: Path, guard: Guard) -> Iterator[Path | FileRefusedError]:
    if not is_folder_or_glob(path):
        yield path
        return
    folder, pattern = _split(path)
    try:
        guard.check_listable(folder, guard.show(path))  # Naming `folder` would tell how much of the path exists.
    except FileRefusedError as refusal:
        yield refusal
        return
    is_empty = True
    for each in _walk(folder, pattern, guard):
        is_empty = False
        yield each
    if is_empty:
        yield FileRefusedError(guard.show(path), "without a matching file", "Check the path.")


def _walk(top: Path, pattern: Path, guard: Guard) -> Iterator[Path | FileRefusedError]:
    wanted = _matcher(pattern)
    depth_limit = len(pattern.parts) if pattern.parts and "**" not in str(pattern) else None
    pending, entries = [(top, Ignore.above(top))], 0
    while pending:
        folder, outer = pending.pop()
        try:
            guard.check_listable(folder, f"{guard.show(folder)}/")
            ignore = outer.inside(folder)
            children = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except FileRefusedError as refusal:
            yield refusal
            continue
        except OSError as error:
            yield FileRefusedError(guard.show(folder), "unreadable", f"{error.strerror}.")
            continue
        if (entries := entries + len(children)) > MAX_ENTRIES:
            raise GatewayError(f"{guard.show(top)} holds over {MAX_ENTRIES:,} entries, the limit. Narrow the paths.")
        may_descend = depth_limit is None or len(folder.parts) - len(top.parts) + 1 < depth_limit
        subfolders = []
        for child in children:
            path, is_folder = Path(child.path), os.path.isdir(child.path)
            if child.name == ".git" or not (may_descend if is_folder else wanted(str(path.relative_to(top)))):
                continue
            if ignore.matches(path, is_folder=is_folder):
                yield FileRefusedError(guard.show(path) + "/" * is_folder, *_IGNORED)
            elif is_folder and child.is_symlink():
                yield FileRefusedError(guard.show(path), "a link to a folder", "Name it outright to follow it.")
            elif is_folder:
                subfolders.append((path, ignore))
            else:
                yield path
        pending += reversed(subfolders)


def _matcher(pattern: Path) -> Callable[[str], bool]:
    if not pattern.parts:
        return lambda relative: True
    try:
        alternatives = bracex.expand(str(pattern), keep_escapes=True, limit=MAX_ALTERNATIVES)
        return glob.compile(alternatives, flags=glob.GLOBSTAR | glob.DOTGLOB).match
    except (bracex.ExpansionLimitException, RecursionError):
        raise UsageError(f"The braces of a glob may give {MAX_ALTERNATIVES} alternatives at most. Use a *.") from None
    except re.error as error:
        raise UsageError(f"{str(pattern)!r} is not a glob: {error.msg}.") from error
