"""The little that a digest needs to know of the shell text that printed the output. Nothing is run or expanded."""

import os
import re
from typing import NamedTuple

RAW = "LOCAL_LLM_RAW"

_RAW_SETTING = re.compile(rf"""\b{RAW}=["']?(\w*)""")
# What these print was asked for as it is, even where that is a list of passed tests or a compiler's command line.
_ASKING = re.compile(
    r"""(?:^|[\s'"/;|&(])(?:cat|bat|tac|nl|head|tail|less|more|zcat|[efz]?grep|rg|ag|sed(?!\ -i)|g?awk|cut|sort|uniq
    |diff|jq|llm[-_]gateway|git(?:\ -\S+(?:\ [^\s-]\S*)??)*\ (?:show|log|status|blame)
    |--dry-run|--just-print|V=1|VERBOSE=1|(?:make|ninja)(?:\ \S+)*\ -[a-zA-Z]*n[a-zA-Z]*)(?:$|[\s'";|&)])""",
    re.VERBOSE,
)
_PARTS = "command", "test_command"


class Command(NamedTuple):
    is_raw: bool
    asks_for_text: bool
    """Some part of it shows or filters text."""
    last_part: str
    """The simple command that it ends with, which tells Claude Code what exit status 1 means."""


def is_raw_exported() -> bool:
    return _means_raw(os.environ.get(RAW, ""))


def understand(text: str) -> Command:
    from ast_grep_py import SgRoot  # `run` has a list of words, and can do without.

    root = SgRoot(text.encode(errors="replace").decode(), "bash").root()
    parts = root.find_all(any=[{"kind": kind} for kind in _PARTS])
    # `cat > file <<EOF` shows nothing.
    printing = (
        part.text() for part in parts if not part.matches(precedes={"kind": "file_redirect", "regex": "^>[^&]"})
    )
    last = max(parts, key=lambda part: part.range().end.index, default=None)
    is_alone = last and all(each.kind() != "subshell" for each in last.ancestors())
    return Command(
        is_raw_exported() or any(map(_means_raw, _RAW_SETTING.findall(text))),
        any(map(_ASKING.search, printing)),
        last.text() if last and is_alone else "",
    )


def _means_raw(value: str) -> bool:
    return value.strip().lower() not in ("", "0", "false", "no", "off")
