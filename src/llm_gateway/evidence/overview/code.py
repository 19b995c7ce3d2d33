"""Code's definitions, the most used first."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from ...documents.passages import Definition, definitions
from ...sizes import counted
from .outline import MOST_ITEMS, Item, Outline
from .subject import Subject

_IMPORT = re.compile(
    r"\n[ \t]*(?:import |from |export .*from |(?:pub )?use |using |#\s*include|.*\brequire\b|\} from )(.*)"
)
_NAME = re.compile(r"[^\W\d]\w*")
_NAMED_BY_FOLDER = frozenset({"__init__", "index", "mod", "lib"})


class NameUse:
    """Who uses what, as far as names tell: a use counts in the file itself, and in files that import it."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._importers: defaultdict[str, list[Subject]] = defaultdict(list)
        self._names: dict[Subject, Counter[str]] = {}
        for subject in subjects:
            for name in set(_NAME.findall(" ".join(_IMPORT.findall("\n" + subject.start)).replace("-", "_"))):
                self._importers[name].append(subject)
        self._namesakes = Counter(map(_module, subjects))
        self._neighbours: defaultdict[PurePath, list[Subject]] = defaultdict(list)
        for subject in subjects:
            self._neighbours[PurePath(subject.name).parent].append(subject)

    def weight(self, subject: Subject) -> float:
        """How much the other files lean on this one, with a little for its size."""
        module = _module(subject)
        return (1 + len(self._importers.get(module, ())) / self._namesakes[module]) * math.sqrt(subject.file.lines)

    def uses(self, subject: Subject, names: set[str]) -> Counter[str]:
        # In Go, Java and C#, the files of one folder need no import.
        users = {*self._importers.get(_module(subject), ()), *self._neighbours[PurePath(subject.name).parent]}
        uses: Counter[str] = Counter()
        for user in users:
            if user not in self._names:
                self._names[user] = Counter(name for _, text in user.blocks() for name in _NAME.findall(text))
            uses.update({name: self._names[user][name] for name in names & self._names[user].keys()})
        return uses


def outline(subject: Subject, usage: NameUse) -> Outline | None:
    if not (found := definitions(subject.text(), subject.name)):
        return None
    namesakes = Counter(each.name for each in found)
    uses = usage.uses(subject, set(namesakes))
    # A member's name, such as `get`, is often another's too. It is used no more than what it belongs to.
    found.sort(key=lambda each: (each.name.startswith("_"), -_use(each, uses, namesakes), len(each.parents)))
    items = [Item(_entry(each), rank, "definition") for rank, each in enumerate(found[:MOST_ITEMS])]
    summary = f"{counted(subject.file.lines, 'line')}, {counted(len(found), 'definition')}"
    return Outline(summary, items, Counter(definition=len(found)))


def _use(definition: Definition, uses: Counter[str], namesakes: Counter[str]) -> float:
    if definition.name in definition.parents:  # A constructor, whose uses are its class's.
        return 0
    own = uses[definition.name] / namesakes[definition.name]
    return min([own, *(uses[parent] / 2 for parent in definition.parents[-1:] if parent in namesakes)])


def _entry(definition: Definition) -> str:
    return f"{definition.line}: {definition.kind} {'.'.join((*definition.parents, definition.name))}"


def _module(subject: Subject) -> str:
    path = PurePath(subject.name)
    return (path.parent.name if path.stem in _NAMED_BY_FOLDER or path.suffix == ".go" else path.stem).replace("-", "_")
