"""The overview of a corpus: which outline each file gets, and how the room is shared among them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from ...documents.passages import Kind
from ...errors import GatewayError
from ...files.sources import Opener
from ...progress import Progress
from ...sizes import counted
from .. import report
from ..clean import shortened
from ..corpus import Corpus, File
from ..standing import Standing
from . import changes, code, fields, prose
from .logs import showing
from .outline import Item, Outline
from .subject import Subject

_LEAST_ROOM = {Kind.LOG: 900, Kind.DIFF: 600, Kind.COMMITS: 600, Kind.TABLE: 500, Kind.JSON: 400}
_LEAST_ROOM_OTHERWISE = 240
_MOST_NOTE_CHARS = 700
_LOG_RECORD = re.compile(
    r'\s*\{(?=.*"(?:level|lvl|severity|levelname|log\.level)" ?:)(?=.*"(?:msg|message|event)" ?:).*\}\s*\n\s*\{'
)
_STANDING = Standing(question="")
_WORKBOOKS = ".xlsx", ".xlsm"
_SHORT = 1500


def survey(corpus: Corpus, room: int, openers: Mapping[str, Opener], progress: Progress) -> str:
    """A table is read again from its file, since masking may break its syntax."""
    subjects, copies = _distinct(corpus, progress)
    usage = code.NameUse([each for each in subjects if each.kind is Kind.CODE])
    subjects = _by_importance(subjects, usage)
    left = room - (min(_MOST_NOTE_CHARS, room // 5) if len(corpus.files) > 1 else 0)
    outlines: dict[Subject, Outline] = {}
    needs: dict[Subject, int] = {}
    spare = left
    for subject in subjects:
        least = _LEAST_ROOM.get(subject.kind, _LEAST_ROOM_OTHERWISE)
        if outlines and spare < least:
            break
        outlines[subject] = _outline(subject, usage, openers)
        needs[subject] = len(outlines[subject].text(subject.name, left)) + 1
        spare -= min(least, needs[subject])

    # A short text says more than its outline, and any text more than a sample. Logs and records are always counted.
    is_text = all(each.kind in (Kind.CODE, Kind.PROSE) and not _is_workbook(each) for each in subjects)
    is_sample = all(outline.is_sample for outline in outlines.values())
    if is_text and (whole := report.whole(corpus, room if is_sample else min(room, _SHORT))):
        return whole[1]

    # Each gets its share of what is left, and those that need less come first, so that the others gain by it.
    shares = {each: _LEAST_ROOM.get(each.kind, _LEAST_ROOM_OTHERWISE) for each in outlines}
    texts: dict[Subject, str] = {}
    for subject in sorted(outlines, key=lambda each: needs[each] / shares[each]):
        share = left * shares[subject] // sum(shares.values())
        texts[subject] = outlines[subject].text(subject.name, share - 1)
        left -= len(texts[subject]) + 1
        del shares[subject]
    shown = [texts[each] for each in outlines if texts[each]]
    left_out = [each.name for each in subjects if not texts.get(each)]
    return "\n".join(filter(None, [*shown, _left_out(left_out, copies, room - sum(len(each) + 1 for each in shown))]))


def _distinct(corpus: Corpus, progress: Progress) -> tuple[list[Subject], list[str]]:
    """Of files with the same text, the one that is most likely the original. Also the names of the others."""
    pages: defaultdict[File, list[int]] = defaultdict(list)
    for index, page in enumerate(corpus.pages):
        pages[page.file].append(index)
    distinct: dict[object, Subject] = {}
    for file in sorted(corpus.files, key=lambda file: (-_STANDING.of(file.name), file.name.count("/"))):
        digest = tuple(hash(corpus.pages[index].text) for index in pages[file]) if len(corpus.files) > 1 else ()
        distinct.setdefault(digest or file, Subject(corpus, file, pages[file], progress))
    kept = {subject.file for subject in distinct.values()}
    return list(distinct.values()), [file.name for file in corpus.files if file not in kept]


def _by_importance(subjects: Sequence[Subject], usage: code.NameUse) -> list[Subject]:
    """The README, then source before tests. The kinds take turns, and one that there is more of has more."""

    def weight(subject: Subject) -> float:
        return usage.weight(subject) if subject.kind is Kind.CODE else math.sqrt(subject.file.lines)

    groups: defaultdict[tuple[float, Kind], list[Subject]] = defaultdict(list)
    for subject in sorted(subjects, key=weight, reverse=True):
        groups[_STANDING.of(subject.name), subject.kind].append(subject)
    turns: dict[Subject, tuple[float, float]] = {}
    for (standing, _), group in groups.items():
        share = math.sqrt(1 + sum(subject.file.lines for subject in group))
        turns |= {subject: (-standing, (index + 1) / share) for index, subject in enumerate(group)}
    readmes = [subject for subject in subjects if PurePath(subject.name).stem.lower() == "readme"]
    turns |= {subject: (turns[subject][0], 0) for subject in readmes[:1]}
    return sorted(turns, key=turns.__getitem__)


def _outline(subject: Subject, usage: code.NameUse, openers: Mapping[str, Opener]) -> Outline:
    if not subject.pages:
        return Outline("empty")
    if subject.kind is Kind.LOG or _LOG_RECORD.match(subject.start):
        return showing.outline(subject)
    if subject.kind in (Kind.JSON, Kind.TABLE) or _is_workbook(subject):
        is_json = subject.kind is Kind.JSON
        try:
            return fields.outline(openers[subject.name], subject.name, subject.progress, is_json=is_json)
        except GatewayError as error:
            found = prose.openings(subject)
            found.items.insert(0, Item(f"Its fields were not counted: {error}", -1))
            return found
    if subject.kind is Kind.PROSE:
        return prose.outline(subject)
    found_or_not = code.outline(subject, usage) if subject.kind is Kind.CODE else changes.outline(subject)
    return found_or_not or prose.openings(subject)


def _is_workbook(subject: Subject) -> bool:
    return subject.name.lower().endswith(_WORKBOOKS) or subject.place(1).startswith("sheet ")  # A pipe has no name.


def _left_out(names: list[str], copies: list[str], room: int) -> str:
    """By folder, so that the next call can name one."""
    counts = [counted(len(names), "file")] * bool(names) + [counted(len(copies), "duplicate file")] * bool(copies)
    if not counts:
        return ""
    note = f"[Left out: {' and '.join(counts)}]"
    names = names + copies
    folders = Counter(f"{PurePath(name).parent}/" for name in names).most_common(30)
    listings = [", ".join(names[:30])] if 0 < len(names) <= 30 else []
    listings += [
        ", ".join(f"{folder} ({count})" for folder, count in folders[:most]) + ", …" * (most < len(folders))
        for most in range(len(folders), 0, -1)
    ]
    lines = (f"{note}\n  from {shortened(listing, 10 * room)}" for listing in listings)
    return next((each for each in (*lines, note) if len(each) <= room), "")
