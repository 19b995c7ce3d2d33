"""The secrets of a batch whose model is on another server, and the rows whose answers have lost one."""

from ..documents.loading import SecretCells
from ..documents.tables.table import Table, as_text
from ..files import masking
from ..files.masking.known import Known
from .job import Outcome

_LISTED = 10


class Withheld:
    def __init__(self) -> None:
        self.known = Known()
        self._has_any = False
        self._lost: list[int] = []

    def add(self, table: Table) -> None:
        """One cell, or an example's, is sent without the heading that would give it away."""
        cells = SecretCells(table)
        self.known.add(secret for row in table.rows() for secret in cells.of(row))

    def check(self, number: int, text: str, outcome: Outcome) -> None:
        """Only free text is meant to carry its row's words on."""
        secrets = [text[start:end] for start, end in masking.find(text, self.known)]
        self._has_any |= bool(secrets)
        if list(outcome.fields) == ["output"] and any(
            each not in as_text(outcome.fields["output"]) for each in secrets
        ):
            self._lost.append(number)

    @property
    def notes(self) -> list[str]:
        listed = ", ".join(map(str, self._lost[:_LISTED])) + " and more" * (len(self._lost) > _LISTED)
        lost = f"Rows whose output lacks a secret of their text: {len(self._lost):,}. Check {listed}."
        return ["The model was sent placeholders for secrets."] * self._has_any + [lost] * bool(self._lost)
