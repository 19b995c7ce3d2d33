"""What Claude is told of a written file: enough to decide whether to look, and where."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ..documents import loading
from ..files.masking import mask
from ..files.masking.known import Known
from ..sizes import counted, human
from . import syntax, verbatim
from .draft import Draft
from .fidelity import Aim, Pattern
from .parts import Part

MAX_CHARS = 990

_FIRST_LINES, _FIRST_CHARS = 5, 300
_PLACES = 3
_UNCLOSED = re.compile(r"(?s) *(```|~~~)[`~]*+(?!.*\1).*")
_REFUSAL = re.compile(r"\s*(?:I'm sorry|I am sorry|I can(?:'t|not)|I'm (?:unable|not able)|As an AI)", re.IGNORECASE)


@dataclass(frozen=True)
class Receipt:
    request_id: str
    output: str
    model: str
    bytes: int
    lines: int
    parts: int
    seconds: float
    first_lines: str
    warnings: list[str]
    """What looks wrong."""
    notes: list[str]

    @property
    def text(self) -> str:
        parts = f", {self.parts:,} parts" if self.parts > 1 else ""
        head = (
            f"Wrote {self.output[-200:]}: {human(self.bytes)}, {counted(self.lines, 'line')} "
            f"[id {self.request_id} | {self.model[:40]}{parts} | {self.seconds:.0f} s]"
        )
        remarks = [*(f"Check: {each}" for each in self.warnings), *self.notes]
        start = f"It begins:\n{self.first_lines}"
        room = MAX_CHARS - len(head) - len(start) - 1
        # Each is shortened, so that none is left out.
        widths = (width for width in range(room, 0, -5) if sum(min(len(each), width) + 1 for each in remarks) <= room)
        width = next(widths, 1)
        return "\n".join([head, *(_clipped(each, width) for each in remarks), start])[:MAX_CHARS]


def first_lines(text: str, name: str, secrets: Known) -> str:
    """`secrets` are the input's, which the text may have in a form that no longer gives them away."""
    start = loading.masked_text(name, text[:20_000])
    lines = mask(start, secrets).splitlines()
    return _clipped("\n".join([line for line in lines if line.strip()][:_FIRST_LINES]), _FIRST_CHARS)


def warnings(draft: Draft, aim: Aim, name: str, sources: list[str], withheld: Known) -> list[str]:
    text = draft.text
    found = [f"{mask(fault, withheld)}."] if (fault := syntax.fault(name, text)) else []
    if [text.strip()] == [source.strip() for source in sources]:
        found.append("It is the same as the input.")
    elif not any(piece.source for piece in draft.pieces) and aim.is_untranslated("\n".join(sources), text):
        found.append("It seems not to be translated.")
    if not any(piece.source for piece in draft.pieces) and (lost := withheld.lost("\n".join(sources), text)):
        found.append(f"It lacks {len(lost):,} of the input's secrets.")
    pattern = Pattern.of([(piece.original, piece.text) for piece in draft.pieces if piece.original], aim)
    if pattern.is_summary:
        found.append(f"The parts shrank to {pattern.growth:.0%} of their length, so no loss was looked for.")
    for doubt, places in _doubts(draft, pattern, withheld).items():
        more = f" and {len(places) - _PLACES:,} more" if len(places) > _PLACES else ""
        found.append(f"{doubt}: lines {', '.join(places[:_PLACES])}{more}.")
    return found


def notes(draft: Draft, resumed: int, withheld: Known) -> list[str]:
    copied = [piece.source.holds for piece in draft.pieces if piece.source]
    counts = {"Code blocks copied unchanged": copied.count(verbatim.CODE), "Parts kept from before": resumed}
    front_matter = ["The front matter is copied unchanged."] * (verbatim.FRONT_MATTER in copied)
    secrets = ["The model was sent placeholders for the input's secrets, so it has changed none."] * bool(withheld)
    return [*front_matter, *secrets, *(f"{what}: {count:,}." for what, count in counts.items() if count)]


def _doubts(draft: Draft, pattern: Pattern, withheld: Known) -> dict[str, list[str]]:
    """Each with the lines of the output that it is about."""
    line, doubts = 1, defaultdict(list)
    for piece in draft.pieces:
        old, new = piece.source.text if piece.source else "", piece.text
        found = {
            "Left as it was, since the model kept damaging it": piece.is_reverted,
            "Left as it was, in a code fence that is never closed": piece.source and _is_unclosed(piece.source),
            "The model declined": _REFUSAL.match(new) and not _REFUSAL.match(old),
            "It seems not to be translated": piece.original and pattern.aim.is_untranslated(old, new),
            "Far shorter or longer than expected": old and pattern.is_odd_length(old, new),
            **{f"The model lost {name}": True for name in pattern.lost(old, new)},
            "A secret was lost": withheld.lost(old, new),
            "A number was changed or lost": pattern.loses_numbers(old, new),
        }
        first = line + new[: len(new) - len(new.lstrip())].count("\n")
        last = first + new.strip().count("\n")
        for doubt in filter(found.get, found):
            doubts[doubt].append(f"{first}-{last}" if last > first else str(first))
        line += new.count("\n")
    return doubts


def _is_unclosed(part: Part) -> bool:
    return part.holds == verbatim.CODE and bool(_UNCLOSED.fullmatch(part.text))


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
