"""Enters digests in the ledger, and the commands with which Claude goes back for what a digest left out."""

import os
import re
from pathlib import Path
from typing import IO, NamedTuple

from ..claude import caller, showing
from ..digest.command import RAW
from ..ledger import inbox, savings
from ..ledger.records import DIGEST, REREAD, Entry
from ..storage import outputs

_RAW = re.compile(rf"(?:export |env )?{RAW}=\S+(?: *&&)?")
_RUN = re.compile(r"\S*llm-gateway run (?:--max-chars[ =]\d+ )?(?:-- )?")
_ENTERS_ITSELF = re.compile(r"llm[-_]gateway (?:ask|read|overview|batch|write) .*outputs/")


class Seen(NamedTuple):
    """Tokens of a command's output."""

    shown: int
    """What Claude Code makes of it."""
    filtered: int
    """What Claude would have spent on it, had it taken care to ask for less."""


def seen(shown: showing.Shown, status: int, output: IO[bytes]) -> Seen:
    tokens, most = savings.tokens_in(shown.chars), showing.Limits().read
    output.seek(max(0, output.seek(0, os.SEEK_END) - most))
    return Seen(tokens, min(tokens, savings.with_tail(output.read(most), has_failed=status != 0)))


def digest(state_dir: Path, command: str, replaced: Seen, text: str, typed: str = "") -> None:
    """Once `text` has taken the output's place. `typed` is what Claude added to the command to get it."""
    entry = Entry(caller.session(), "claude", DIGEST, replaced=replaced.shown, command=_fingerprint(command))
    entry.call, entry.reply = savings.tokens(typed), savings.tokens_in(len(text))
    entry.credit = savings.Credit(read=replaced.filtered - replaced.shown)
    inbox.leave(state_dir, entry)


def reread(state_dir: Path, command: str, reply: int) -> None:
    """Charges a command that goes back for a digest's output. Of a raw one, the ledger knows if it had a digest."""
    entry = Entry(caller.session(), "claude", REREAD, call=savings.call_tokens(command), reply=reply)
    if outputs.is_named_in(command) and not _ENTERS_ITSELF.search(command):
        entry.remark = "saved output"
    elif _RAW.search(command):
        entry.remark, entry.command = "command repeated", _fingerprint(command)
    else:
        return
    inbox.leave(state_dir, entry)


def _fingerprint(command: str) -> str:
    """The same for a command that is run again raw, or into a filter."""
    bare = _RUN.sub("", _RAW.sub("", command)).replace("2>&1", "").partition("|")[0]
    return savings.fingerprint(caller.session(), re.sub(r"""[\s'"]""", "", bare))
