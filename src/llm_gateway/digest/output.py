"""A command's saved output as a corpus. Pages are read again when they are needed, so any size fits in memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import IO

from ..documents.plain import plain
from ..evidence.corpus import PAGES_AT_HAND, Content, Corpus, content_of, has_long_line
from ..files.masking import keys
from .secrets import SecretMask

_PAGE = 64 * 1024
_LONGEST_TOKEN = 8000  # Only a private key is a longer secret.


def corpus_of(output: IO[bytes], secrets: SecretMask) -> Corpus:
    """Only the secrets that a few lines would not give away are masked. Mask each line that is shown."""
    (corpus := Corpus()).add_pages("", _pages(output, secrets))
    return corpus


def _pages(output: IO[bytes], secrets: SecretMask) -> Iterator[tuple[Sequence[int], Callable[[], Content]]]:
    load = lru_cache(PAGES_AT_HAND)(partial(_content, output, secrets))
    start, number = 0, 1
    while output.seek(start) == start and (data := output.read(_PAGE) + output.readline(_PAGE)):
        page = partial(load, start, start + len(data), number)
        yield page().numbers, page
        start, number = start + len(data), number + data.count(b"\n")


def _content(output: IO[bytes], secrets: SecretMask, start: int, end: int, number: int) -> Content:
    output.seek(first := max(0, start - keys.REACH))
    before, data, after = output.read(start - first), output.read(end - start), output.read(keys.REACH)
    text = _text(data)
    is_cut = before[-1:] not in b"\n" or (after and not data.endswith(b"\n"))
    if keys.may_be_in((before + data + after).decode("latin-1")):
        text = secrets.masked(text, _text(before), _text(after))
    elif is_cut or has_long_line(text):
        text = secrets.masked(text, _text(before[-_LONGEST_TOKEN:]), _text(after[:_LONGEST_TOKEN]))
    return content_of(text[:-1] if data.endswith(b"\n") else text, number)


def _text(data: bytes) -> str:
    return plain(data.decode(errors="replace"))
