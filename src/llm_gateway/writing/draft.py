"""A file's text, before it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass

from .parts import Part


@dataclass(frozen=True)
class Piece:
    text: str
    source: Part | None = None
    """The part that this is a new version of."""
    is_reverted: bool = False
    """The model kept damaging the part, so this is the part as it was."""

    @property
    def original(self) -> str | None:
        """What the model rewrote into this. None for a piece that is new, copied or reverted."""
        return self.source.text if self.source and not (self.source.is_copied or self.is_reverted) else None


@dataclass(frozen=True)
class Draft:
    pieces: Sequence[Piece]
    parts: int = 1
    """How many the input was divided into."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)
