"""Counts and timings of every request, in SQLite. Never a prompt, an answer or a file's contents."""

from .records import Entry, Review, Totals
from .store import Ledger

__all__ = ["Entry", "Ledger", "Review", "Totals"]
