"""Opens what an order names as its input: a file, a folder or glob, or standard input."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BufferedReader
from pathlib import Path

from ..documents.tables.header import Hints
from ..documents.tables.reading import open_table
from ..documents.tables.table import Table
from ..errors import UsageError
from ..files.discover import is_folder_or_glob
from ..files.guard import Guard
from ..progress import Progress
from .folder import open_folder
from .order import STDIN, Order


def is_one_file(order: Order, guard: Guard) -> bool:
    return order.input_path != STDIN and not is_folder_or_glob(guard.locate(order.input_path))


@contextmanager
def open_input(
    order: Order, guard: Guard, stdin: BufferedReader | None, state_dir: Path, longest: int, progress: Progress
) -> Iterator[tuple[Table, str]]:
    """The table, and a digest of the input."""
    hints = Hints(next(iter(order.columns), None), order.header_row)
    if order.input_path == STDIN:
        opening = open_table(_piped(stdin), "standard input", hints)
    elif is_one_file(order, guard):
        opening = open_table(guard.readable(guard.locate(order.input_path)), order.input_path, hints)
    elif hints != Hints():
        raise UsageError(
            f"{order.input_path} is a folder or glob, where each whole file is one row. "
            "Leave out column and header_row, or name one table."
        )
    else:
        named = map(guard.locate, filter(None, (order.output_path, order.examples)))
        ours = [path.resolve() for path in (state_dir, *named)]
        started_in = replace(guard, base=Path(order.base or guard.base))
        opening = open_folder(order.input_path, started_in, ours, longest, progress)
    with opening as opened:
        yield opened


def _piped(stdin: BufferedReader | None) -> BufferedReader:
    if stdin is None:
        raise UsageError("The input - means standard input, which this call has none of. Give a file, folder or glob.")
    if stdin.isatty() or not stdin.peek(1):
        raise UsageError(
            "The input is standard input, and nothing is piped in. "
            "It is never kept, so to resume a run, pipe the same input in again."
        )
    return stdin
