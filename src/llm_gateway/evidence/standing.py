"""What counts for less because of where it stands: tests, changelogs and copies, unless the question asks for them."""

import re

from .weights import Relevance

# Each with its paths, and the words that ask for it.
_ASIDES = [
    (
        r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures|bench(?:es|marks?)?|e2e)/"
        r"|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$|(?:[._-](?:test|spec)|(?-i:Tests?))\.\w+$",
        r"\b(?:test|spec\b|fixture|bench)",
    ),
    (r"(?:^|/)(?:examples?|samples?|demos?)/", r"\b(?:example|sample|demo)"),
    (
        r"(?:^|/)(?:change(?:s|log)|history|news|release[-_ ]?notes)(?:/|(?:\.(?:md|rst|txt))?$)",
        r"\b(?:change(?:log|d)|history|release|version|deprecated|introduced|added|removed)",
    ),
    (
        r"(?:^|/)(?:\.?worktrees?|\.?venv|vendor|third[-_]party|node_modules|site-packages|dist|build|backups?)/"
        r"|(?:\.(?:bak|orig|old|min\.js|map|lock)|-lock\.\w+|~)$",
        r"\b(?:worktree|vendor|third.party|node_modules|cop(?:y|ies)|backup|lock ?file|dependenc)",
    ),
]
# A sentence is nearer to a question than code is, so the manual would otherwise hide the source.
_MANUALS = r"\.(?:md|mdx|rst|adoc|txt)$", r"\b(?:doc|manual|readme|guide|how (?:do|can|to) (?:i|you|we)\b)"


class Standing:
    def __init__(self, question: str, *, among_code: bool = False) -> None:
        asides = [*_ASIDES, _MANUALS] if among_code else _ASIDES
        self._paths = [re.compile(paths, re.I) for paths, words in asides if not re.search(words, question, re.I)]

    def of(self, path: str) -> float:
        """A factor for a score. The tests of a copy count for less than either."""
        return Relevance.ASIDE ** sum(bool(paths.search(path)) for paths in self._paths)
