"""How a task says what it is doing. Each interface shows the latest report at its own pace."""

from dataclasses import dataclass


@dataclass
class Progress:
    note: str = "working"
    done: int = 0
    total: int | None = None

    def say(self, note: str) -> None:
        self.note = note

    def count(self, note: str, done: int, total: int | None) -> None:
        self.note, self.done, self.total = note, done, total
