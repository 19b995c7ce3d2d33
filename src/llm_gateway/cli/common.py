"""What the commands share."""

import os
import stat
import sys
from io import BufferedReader
from typing import cast

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
model_option = click.option("--model", metavar="NAME", help="Use this model instead of the default one.")


def standard_input() -> BufferedReader | None:
    if not sys.stdin:  # It may have been closed, as under cron.
        return None
    os.set_blocking(sys.stdin.fileno(), True)  # Or a pause in the writer would pass for the end.
    return cast(BufferedReader, sys.stdin.buffer)


def is_input_piped() -> bool:
    """Whether something is piped in. A terminal may never end, and nor may the socket that many programs leave open."""
    mode = os.fstat(sys.stdin.fileno()).st_mode if sys.stdin else 0
    stdin = standard_input() if stat.S_ISFIFO(mode) or stat.S_ISREG(mode) else None
    return bool(stdin and stdin.peek(1))
