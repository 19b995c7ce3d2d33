"""Whether Claude Code started this process, and in which conversation."""

import os
import stat
from contextlib import suppress


def is_claude() -> bool:
    """The variable alone is not enough: an editor's terminal can have it. Claude's commands get no terminal."""
    return bool(os.environ.get("CLAUDECODE")) and not any(map(os.isatty, range(3)))


def is_output_diverted() -> bool:
    """Claude Code gives a command one file for both streams. A pipe or a redirection has taken ours elsewhere."""
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(2).st_mode) and not os.path.sameopenfile(1, 2)
    return False


def session() -> str:
    """Empty where Claude Code does not say."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")
