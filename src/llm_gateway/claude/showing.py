"""How much of a command's output Claude Code shows to Claude. Measured on version 2.1."""

WHOLE_SUCCESS = 30_000
WHOLE_FAILURE = 10_000
PREVIEW = 2_000

_SAY_NO_WITH_1 = ("grep", "rg", "find", "diff", "test", "[")


def counts_as_failure(status: int, last_program: str) -> bool:
    return status != 0 and not (status == 1 and last_program in _SAY_NO_WITH_1)


def shown(chars: int, *, failed: bool) -> int:
    """The characters that Claude gets of an output of this length."""
    if failed:
        return min(chars, WHOLE_FAILURE)
    return chars if chars <= WHOLE_SUCCESS else PREVIEW
