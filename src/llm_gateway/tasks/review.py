"""Records Claude's fact-check of an answer."""

from ..errors import UsageError
from ..ledger import queries
from ..ledger.records import Review
from .window import Window

_MOST_ERRORS = 10_000


async def review(
    window: Window,
    had_errors: bool,
    error_count: int | None,
    savings_pct: float | None,
    request_id: str | None,
) -> str:
    if error_count is None:
        error_count = int(had_errors)
    if savings_pct is None:
        savings_pct = 30 if had_errors else 100
    if not 0 <= savings_pct <= 100:
        raise UsageError(f"savings_pct must be from 0 to 100, not {savings_pct:g}.")
    if not 0 <= error_count <= _MOST_ERRORS:
        raise UsageError(f"error_count must be from 0 to {_MOST_ERRORS}, not {error_count}.")
    if had_errors != (error_count > 0):
        raise UsageError(f"had_errors is {str(had_errors).lower()}, but error_count is {error_count}. Correct one.")

    wanted = request_id.strip().lower().removeprefix("id ") if request_id else None
    found = await window.ledger.query(lambda database: queries.answer_to_review(database, window.id, wanted))
    if wanted and not found:
        raise UsageError(f"No request has the id {wanted[:40]!r}. Give the id in an answer's footer, or none.")
    reviewed, model = found or (None, window.active_model)
    text = (
        f"Review recorded for {reviewed}." if reviewed else "Review recorded, with no unreviewed answer to tie it to."
    )
    window.ledger.record(Review(window.id, reviewed, model, had_errors, error_count, savings_pct))
    return text
