"""Fills a corpus from the paths of a call."""

from collections.abc import Sequence
from typing import IO

from ..documents import loading
from ..errors import FileRefusedError, GatewayError, TooLargeError
from ..files.guard import Guard
from ..files.sources import Opener, located
from ..progress import Progress
from ..sizes import human
from .corpus import Corpus

MAX_BYTES = 300_000_000
MAX_THOROUGH_BYTES = 20_000_000


def load(
    paths: Sequence[str], guard: Guard, stdin: IO[bytes] | None, progress: Progress, *, thorough: bool = False
) -> tuple[Corpus, list[FileRefusedError]]:
    """Raises if nothing at all can be read."""
    with located(paths, guard, stdin, MAX_THOROUGH_BYTES if thorough else MAX_BYTES) as (sources, skipped):
        return fill(sources, skipped, progress, thorough=thorough), skipped


def fill(
    sources: Sequence[tuple[str, Opener]],
    skipped: list[FileRefusedError],
    progress: Progress,
    *,
    thorough: bool = False,
) -> Corpus:
    """Adds to `skipped`, and raises if nothing at all can be read."""
    limit = MAX_THOROUGH_BYTES if thorough else MAX_BYTES
    corpus = Corpus()
    for name, opener in sources:
        try:
            with opener() as file:
                _add(corpus, name, file, limit - corpus.size, progress)
        except FileRefusedError as refusal:
            skipped.append(refusal)
        except TooLargeError:
            advice = "Name less, or leave thorough off." if thorough else "Name fewer files, or a part of it."
            raise TooLargeError(f"With {name}, the input is over {human(limit)}, the limit. {advice}") from None
    if not corpus.files:
        more = f" And {len(skipped) - 3} more." if len(skipped) > 3 else ""
        raise GatewayError(f"Nothing was read. {' '.join(map(str, skipped[:3]))}{more}")
    return corpus


def _add(corpus: Corpus, name: str, file: IO[bytes], limit: int, progress: Progress) -> None:
    with loading.stream(file, name, limit) as stream:
        corpus.add(name, stream.pieces, progress)
    corpus.files[-1].places = stream.places
    corpus.notes += stream.notes
