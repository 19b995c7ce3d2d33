"""What a soak counts."""

from dataclasses import dataclass, field


@dataclass
class Tally:
    """Of one kind of chore."""

    finished: int = 0
    resumed_after_a_kill: int = 0
    repeated_after_a_clear_error: int = 0
    beyond_the_model: int = 0
    """It could not write a part, which was said, and no file was left."""
    slowest_seconds: float = 0


@dataclass
class Report:
    requests: int = 0
    answered: int = 0
    lost_with_their_client: int = 0
    clear_errors: int = 0
    errors_without_two_hits: list[str] = field(default_factory=list)
    hangs: int = 0
    wrong_model: list[str] = field(default_factory=list)
    partial: int = 0
    chores: dict[str, Tally] = field(default_factory=dict)
    broken_promises: list[str] = field(default_factory=list)
    """By a digest, a batch or a write."""
    drafts: list[str] = field(default_factory=list)
    most_sidecars: int = 0
    orphans: int = 0
    faults: dict[str, int] = field(default_factory=dict)
    slowest_seconds: float = 0
    daemon_at_start: dict[str, float] = field(default_factory=dict)
    daemon_at_end: dict[str, float] = field(default_factory=dict)
    cold_start_seconds: float = 0
    after_kill_seconds: float = 0

    @property
    def is_clean(self) -> bool:
        start, end = self.daemon_at_start, self.daemon_at_end
        faults = (self.errors_without_two_hits, self.hangs, self.wrong_model, self.partial, self.orphans)
        faults += (self.broken_promises, self.drafts)
        no_leak = end["files"] == start["files"] and end["megabytes"] <= start["megabytes"] * 1.1
        return not any(faults) and self.most_sidecars == 1 and no_leak
