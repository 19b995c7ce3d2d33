"""What a diff or a git log changes: its commits, its files and their definitions."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from ...documents.passages import definitions
from ...sizes import counted
from .outline import MOST_ITEMS, Item, Outline
from .subject import Subject
from .values import ValueCounts

_HUNK = re.compile(r"(@@+) -\d+(?:,(\d+))? (?:-\S+ )*\+\d+(?:,(\d+))? @@+ ?(.*)")
_COMMIT = re.compile(r"(?:commit|From) ([0-9a-f]{7,64})\b|([0-9a-f]{7,40}) (\S.*)")
_NUMSTAT = re.compile(r"(\d+|-)\t(\d+|-)\t(.+)")
_STAT = re.compile(r" (\S.*?) +\| +(?:\d+ ?[+-]*$|Bin )|[AMD]\t(.+)")
_NOTES = {"new file": "new", "deleted file": "deleted", "rename to": "renamed", "Binary files": "binary"}
_PARSED_FILES, _PARSED_HUNKS = 200, 100
_NAMES = 12


@dataclass
class _Hunk:
    context: str
    """What git names as enclosing it."""
    lines: list[str] = field(default_factory=list)


@dataclass
class _ChangedFile:
    line: int
    added: int = 0
    removed: int = 0
    notes: set[str] = field(default_factory=set)
    hunks: list[_Hunk] = field(default_factory=list)


@dataclass
class _Commit:
    line: int
    id: str
    subject: str = ""
    date: str = ""


class _Changes:
    """Goes by the counts in each hunk's header, so that a removed line such as `-- note` is not taken for a file."""

    def __init__(self) -> None:
        self.files: dict[str, _ChangedFile] = {}
        self.commits: list[_Commit] = []
        self.authors = ValueCounts()
        self.listed = ValueCounts()
        """The files that a log without diffs names."""
        self._file, self._hunk, self._old_name = _ChangedFile(0), _Hunk(""), ""
        self._old = self._new = self._columns = 0
        self._is_named = False

    def add(self, number: int, line: str) -> None:
        if (self._old > 0 or self._new > 0) and line[:1] in " +-\\":
            self._add_change(line)
            return
        self._old = self._new = 0
        if hunk := _HUNK.match(line):
            self._columns, self._old, self._new = len(hunk[1]) - 1, int(hunk[2] or 1), int(hunk[3] or 1)
            self._hunk, self._is_named = _Hunk(hunk[4]), False
            if len(self._file.hunks) < _PARSED_HUNKS:
                self._file.hunks.append(self._hunk)
        elif line.startswith(("diff --git ", "diff --cc ")):
            self._open(number, re.split(r' "?b/|^diff --cc ', line)[-1] if "b/" in line else line.split()[-1])
            self._is_named = True
        elif line.startswith("--- "):
            self._old_name = line[4:]
        elif line.startswith("+++ ") and not self._is_named:
            name = self._old_name if line.startswith("+++ /dev/null") else line[4:]
            self._open(number - 1, re.sub(r"^[ab]/|\t.*", "", name))
        elif note := next((note for start, note in _NOTES.items() if line.startswith(start)), None):
            self._file.notes.add(note)
        else:
            self._add_to_commit(number, line)

    def _open(self, number: int, name: str) -> None:
        self._file = self.files.setdefault(name.rstrip('"'), _ChangedFile(number))

    def _add_change(self, line: str) -> None:
        marks = line[: self._columns]
        if marks != "\\":
            self._old -= "+" not in marks
            self._new -= "-" not in marks
            self._file.added += "+" in marks
            self._file.removed += "-" in marks
            self._hunk.lines.append(line[0:1] + line[self._columns :])

    def _add_to_commit(self, number: int, line: str) -> None:
        if found := _COMMIT.match(line):
            self.commits.append(_Commit(number, (found[1] or found[2])[:10], found[3] or ""))
        elif not self.commits:
            return
        elif line.startswith(("Author: ", "From: ")):
            self.authors.counts[line.partition(" ")[2].partition("<")[0].strip()] += 1
        elif line.startswith(("Date: ", "AuthorDate: ")):
            self.commits[-1].date = line.partition(" ")[2].strip()
        elif line.startswith(("    ", "Subject: ")):
            self.commits[-1].subject = self.commits[-1].subject or line.removeprefix("Subject: ").strip()
        elif (found := _NUMSTAT.match(line)) or (found := _STAT.match(line)):
            self.listed.counts[found[found.lastindex or 0]] += 1


def outline(subject: Subject) -> Outline | None:
    changes = _Changes()
    for number, line in subject.lines():
        changes.add(number, line)
    files, commits = changes.files, changes.commits
    if not files and not commits:
        return None
    added, removed = sum(each.added for each in files.values()), sum(each.removed for each in files.values())
    parts = [counted(len(commits), "commit")] * bool(commits)
    parts += [f"{counted(len(files), 'file')} changed, +{added:,} -{removed:,}"] * bool(files)
    found = Outline(", ".join(parts), totals=Counter(commit=len(commits), file=len(files)))
    if commits and commits[0].date:
        found.items.append(Item(f"Time: {commits[-1].date} to {commits[0].date}", -1))
    if changes.authors.counts:
        found.items.append(Item(f"Authors: {changes.authors.listing(5)}", -1))
    if changes.listed.counts and not files:
        found.items.append(Item(f"Files by commits: {changes.listed.listing(6)}", -1))
    for rank, commit in enumerate(commits[:MOST_ITEMS]):
        found.items.append(Item(f"line {commit.line}: {commit.id} {commit.subject}", rank, "commit", "Commits:"))
    largest = sorted(files.items(), key=lambda pair: -pair[1].added - pair[1].removed)
    group = "Files, the most changed first:"
    for rank, (name, file) in enumerate(largest[:MOST_ITEMS]):
        notes = f" ({', '.join(sorted(file.notes))})" if file.notes else ""
        head = Item(f"line {file.line}: +{file.added:,} -{file.removed:,} {name}{notes}", rank, "file", group)
        found.items.append(head)
        if rank < _PARSED_FILES and (names := _changed_definitions(name, file)):
            more = f", and {len(names) - _NAMES} more" if len(names) > _NAMES else ""
            listing = f"in {', '.join(islice(names, _NAMES))}{more}"
            found.items.append(Item(listing, 2 * rank + 1, "definition list", group, head))
    return found


def _changed_definitions(name: str, file: _ChangedFile) -> list[str]:
    """Those that begin in a hunk and hold a change, and else the one that git names above the hunk. Constants last."""
    names: dict[str, bool] = {}
    for hunk in file.hunks:
        for dropped in "-+":
            side = [line for line in hunk.lines if not line.startswith(dropped)]
            changed = [number for number, line in enumerate(side, 1) if line[:1] in ("+", "-") and line[1:].strip()]
            if not changed:
                continue
            text = "".join(line[1:] + "\n" for line in side)
            found = definitions(text, name)
            begun = min((each.line for each in found), default=len(side) + 1)
            if changed[0] < begun and (enclosing := _enclosing(hunk.context, name)):
                names[enclosing] = False
            for each in found:
                first, last = text.count("\n", 0, each.start) + 1, text.count("\n", 0, each.end - 1) + 1
                if any(first <= number <= last for number in changed):
                    names[each.name] = each.kind in ("constant", "variable")
    return sorted(names, key=names.__getitem__)


def _enclosing(context: str, name: str) -> str | None:
    """The line is only the start of a definition, so it is tried with the endings that languages give one."""
    for ending in ("\n", "\n}\n", " {}\n", " pass\n", "): pass\n", ") {}\n", "\nend\n") if context else ():
        if found := definitions(context + ending, name):
            return found[0].name
    return None
