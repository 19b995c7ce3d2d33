"""Tells the cells of a table that are secret by their column's heading."""

from . import names
from .names import Secrecy
from .values import is_secret

_MOST_WORDS = 4  # A longer heading is a question or a sentence, and only speaks of passwords.


def secrecy_of(heading: str) -> Secrecy | None:
    """None if the heading names no secret."""
    return names.kind_of(heading.strip(), is_constant=False) if len(heading.split()) <= _MOST_WORDS else None


def is_hidden(cell: str, secrecy: Secrecy) -> bool:
    return is_secret(cell.strip(), Secrecy.SECRET if secrecy is Secrecy.COOKIES else secrecy)
