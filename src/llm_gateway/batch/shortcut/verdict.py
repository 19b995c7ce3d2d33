"""What becomes of a block of rows."""

from dataclasses import dataclass

from .classifier import Matrix


@dataclass(frozen=True)
class Verdict:
    chances: Matrix
    checked: int
    """The size of the random sample, with every answer counted."""
    agreed: int


@dataclass(frozen=True)
class Refusal:
    """The classifier would spare too few rows."""

    rare_label: int | None = None
    """The one that has too few rows to be audited, if that is why."""
