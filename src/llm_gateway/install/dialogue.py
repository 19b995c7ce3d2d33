"""How the steps of `setup` talk to the user."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from ..progress import Progress


@dataclass(frozen=True)
class Dialogue:
    say: Callable[[str], None]
    consent: Callable[[str], None]
    """Raises unless the user agrees, or has agreed to everything."""
    offer: Callable[[str], bool]
    """Only a person at a terminal can accept."""
    working: Callable[[], AbstractContextManager[Progress]]
