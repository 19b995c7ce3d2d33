"""How the steps of `setup` talk to the user."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from ..progress import Progress
from ..sizes import human


class Download(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def size(self) -> int: ...


@dataclass(frozen=True)
class Dialogue:
    say: Callable[[str], None]
    consent: Callable[[str], None]
    """Raises unless the user agrees, or has agreed to everything."""
    offer: Callable[[str], bool]
    """Only a person at a terminal can accept."""
    working: Callable[[], AbstractContextManager[Progress]]

    def agree_on(self, coming: Sequence[Download]) -> None:
        for each in coming:
            self.say(f"To install: {each.description}, {human(each.size)} to download")
        if size := sum(each.size for each in coming):
            self.consent(f"Download {human(size)}?")
