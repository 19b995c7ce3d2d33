"""Enters a command in the ledger from its first line, so that one that is refused early costs its call too."""

import shlex
import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from ..tasks.window import Window

P = ParamSpec("P")

_MOST_TYPED_CHARS = 2_000  # More than this has come from a glob or from `$(cat file)`, and not from Claude.


def counted(tool: str) -> Callable[[Callable[P, None]], Callable[P, None]]:
    def decorate(command: Callable[P, None]) -> Callable[P, None]:
        @wraps(command)
        def run(*arguments: P.args, **options: P.kwargs) -> None:
            with Window().recording(tool, None, shlex.join(["llm-gateway", *sys.argv[1:]])[:_MOST_TYPED_CHARS]):
                command(*arguments, **options)

        return run

    return decorate
