"""A file's text, before it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass

from .fidelity import Aim
from .parts import Part


@dataclass(frozen=True)
class Piece:
    text: str
    source: Part | None = None
    """The part that this is a new version of."""
    is_reverted: bool = False
    """The model kept damaging the part, so this is the part as it was."""


@dataclass(frozen=True)
class Draft:
    pieces: Sequence[Piece]
    aim: Aim
    parts: int = 1
    """How many the input was divided into."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)
