"""Which lines of a report or a trace help to mend the fault, and which are padding."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..corpus import Line
from . import wording
from .reports import CAPTURED
from .rules import Sign
from .signs import sign_of

MOST_LINES = 22
_MOST_FROM_ONE_PLACE = 3
_DECORATION = re.compile(r"[\W_]*$|\s*(?:duration_ms|failureType|type): |note: (?:Some details|run with `RUST)")
_POINTER = re.compile(r"\s*\|?\s*[~^]+$")
_MARKED_CODE = re.compile(r"\s*> ?\s*\d+ ?\|")
_CODE = re.compile(r"\s*\d* ?\|")
_NUMBERED_FRAME = re.compile(r"\s*\d+: \S")
_ARGUMENT = re.compile(r"\w+ = (?!<)")


class Trace(NamedTuple):
    telling: list[Line]
    padding: list[Line]


def split(lines: Sequence[Line], centre: Line) -> Trace:
    """Of too many telling lines, those nearest to `centre` are kept. Both lists keep the order of `lines`."""
    kept = list(without_recursion(without_padding(lines)))
    kept.sort(key=lambda line: (not sign_of(line.text), abs(line.position - centre.position)))
    telling = set(kept[:MOST_LINES])
    rest = [line for line in lines if line not in telling and line.text]
    return Trace([line for line in lines if line in telling], rest[: 2 * MOST_LINES])


def without_padding(lines: Sequence[Line]) -> list[Line]:
    """In the order of the output."""
    in_order = sorted((line for line in lines if line.text), key=lambda line: line.position)
    texts = [line.text for line in in_order]
    is_pytest = any(text.startswith("E  ") for text in texts)
    return [in_order[index] for index in (_of_pytest(texts) if is_pytest else _of_any_tool(texts))]


def without_recursion(lines: Iterable[Line]) -> Iterator[Line]:
    """A loop or a recursion says the same from one place again and again."""
    times: Counter[str] = Counter()
    for line in lines:
        times[place := wording.place(line.text)] += 1
        if not place or times[place] <= _MOST_FROM_ONE_PLACE:
            yield line


def _of_any_tool(texts: list[str]) -> list[int]:
    has_marked_code = any(map(_MARKED_CODE.match, texts))
    dropped, is_in_library = set(), False
    for index, text in enumerate(texts):
        is_in_library = wording.is_library(text) or (is_in_library and bool(_CODE.match(text)))
        if wording.is_library(text) and sign_of(text) in (None, Sign.MENTION, Sign.HARMLESS):
            dropped.add(index)
            # Some tools give each frame two lines.
            if index and (_NUMBERED_FRAME.match(texts[index - 1]) or text.startswith("\t/")):
                dropped.add(index - 1)
            if text.lstrip().startswith('File "') and index + 1 < len(texts) and texts[index + 1].startswith("    "):
                dropped.add(index + 1)
        elif _CODE.match(text) and (has_marked_code or is_in_library):
            dropped.add(index)
        elif _DECORATION.match(text):
            dropped.update([] if _POINTER.match(text) and index - 1 not in dropped else [index])
    return [index for index in range(len(texts)) if index not in dropped]


def _of_pytest(texts: list[str]) -> list[int]:
    """It prints each function up to the line that failed, and then what the test printed."""
    end = next((index for index, text in enumerate(texts) if CAPTURED.match(text)), len(texts))
    kept: list[int] = []
    for index, text in enumerate(texts[:end]):
        before = texts[index - 1] if index else ""
        is_place = text[0] != " " and wording.place(text) and not wording.is_library(text)
        is_statement = index - 1 in kept[-1:] and ": in " in before and text[0] == " "
        if is_place or is_statement or text.startswith(("E ", ">")) or (_ARGUMENT.match(text) and len(text) < 100):
            kept.append(index)
    return kept + list(range(end, len(texts)))
