"""Where a git repository keeps things, read from its files. Running git in a stranger's could run their code."""

import os
from pathlib import Path

_LONGEST_PATH = 4096


def top_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def shared_folder(top: Path) -> Path:
    """The git folder that all of a repository's worktrees have in common."""
    own = top / _path_in(top / ".git", "gitdir: ", otherwise=".git")
    return Path(os.path.realpath(own / _path_in(own / "commondir", "", otherwise=".")))


def main_checkout(top: Path) -> Path:
    """`top` itself, unless it is a linked worktree. A bare repository has no other checkout."""
    shared = shared_folder(top)
    return shared.parent if shared.name == ".git" else top


def _path_in(file: Path, prefix: str, otherwise: str) -> str:
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return otherwise
    with file.open("rb") as opened:
        return os.fsdecode(opened.readline(_LONGEST_PATH).replace(b"\0", b"").strip()).removeprefix(prefix)
