"""What is worth reading of an output that is too long: why the command failed, or what it warned of, and its end."""

from dataclasses import dataclass
from typing import IO

from ..evidence.failures.rules import VERDICTS, Sign
from ..evidence.failures.signs import sign_of
from . import of_success
from .draft import Draft
from .of_failure import OfFailure
from .secrets import SecretMask


@dataclass(frozen=True)
class Selection:
    text: str
    lines: int
    """In the whole output."""
    shown: int


class Selector:
    """Takes a seekable file with any content, and leaves it open. It makes one selection."""

    def __init__(self, output: IO[bytes], secrets: SecretMask, max_chars: int) -> None:
        self._draft = Draft(output, secrets, max_chars)

    @property
    def finds_failure(self) -> bool:
        """A test runner or a compiler tells of one, though the exit status may hide it."""
        suspects = self._draft.explanation.suspects
        return any(each.is_definite and each.cause.sign is not Sign.DIAGNOSTIC for each in suspects)

    def select(self, *, failed: bool, with_start: bool) -> Selection:
        """`with_start` gives any room that is left to the lines before the first test."""
        draft, closing = self._draft, ""
        if draft.corpus.lines:
            closing = OfFailure(draft).fill() if failed or self.finds_failure else of_success.fill(draft)
        for line in draft.corpus if with_start else ():
            if sign_of(line.text) in VERDICTS or not draft.add([line]):
                break
        return Selection(draft.text.written(closing)[: max(0, draft.max_chars)], draft.corpus.lines, draft.text.shown)
