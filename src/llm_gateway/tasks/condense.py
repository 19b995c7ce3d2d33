"""Turns the condensing of Claude Code's commands on and off.

The script is written before the settings name it, and is never deleted: an open window goes on calling it.
"""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..claude import prefix
from ..claude.user_settings import UserSettings
from ..digest.decide import SHORT
from ..errors import GatewayError
from ..settings import Settings
from ..storage.atomic import replacing

_ENTRY = f"{__package__}.after_command"
# The user's own prefix waits in the settings, where it outlives any file of ours.
_OWN_PREFIX = "LOCAL_LLM_OWN_SHELL_PREFIX"


@dataclass
class _Undo:
    """What `off` cannot tell from the settings themselves."""

    sections: list[str] = field(default_factory=list)
    """Those that the user had."""
    was_blank: bool = False
    blank_text: str | None = None
    """What stood in a file without JSON. None if there was no file."""
    added_rule: str | None = None
    exported_prefix: str = ""
    """A prefix from the user's shell, which the one in the settings hides."""


def turn_on(chosen: Settings) -> str:
    script, user, rule = prefix.path(), UserSettings(), _rule(chosen)
    if prefix.OPTIONS_MARK in str(script):
        raise GatewayError(
            f"Claude Code cannot run {script}, because its path has {prefix.OPTIONS_MARK!r} in it. "
            "Set CLAUDE_CONFIG_DIR to a folder without that."
        )
    was_on = _is_on(user)
    undo = _recall(chosen) if was_on else _take_over(user)
    if not was_on and _undo_file().exists():  # The prefix was taken out by hand, and our rule may have stayed.
        undo.added_rule = _recall(chosen).added_rule
    user.set_variable(prefix.VARIABLE, str(script))
    if rule not in user.allowed:
        user.disallow(undo.added_rule)
        user.allow(rule)
        undo.added_rule = rule
    own = _own_prefix(user, undo)
    _write(script, prefix.script(own, _ENTRY, SHORT), 0o700)
    _write(_undo_file(), json.dumps(asdict(undo)), 0o600)
    user.save()
    if was_on:
        return "Condensing is on."
    lines = [f"Condensing is on, in {user.path}. Restart Claude Code. `llm-gateway condense off` undoes it."]
    if own:
        lines.append(f"Your own prefix, {own}, still runs every command.")
    if user.path.is_symlink() or user.path.parent.is_symlink():
        lines.append(
            "If other machines share these settings, run `llm-gateway doctor` there: they need the script too."
        )
    return "\n".join(lines)


def turn_off(chosen: Settings) -> str:
    user = UserSettings()
    if not _is_on(user) and not _undo_file().exists():
        return "Condensing is off."
    undo = _recall(chosen)
    own = _own_prefix(user, undo)
    if _is_on(user):
        if _OWN_PREFIX in user.variables:
            user.copy_variable(_OWN_PREFIX, to=prefix.VARIABLE)
        else:
            user.unset_variable(prefix.VARIABLE)
    user.unset_variable(_OWN_PREFIX)
    user.disallow(undo.added_rule)
    user.drop_empty_sections(keep=undo.sections)
    if undo.was_blank and user.is_empty:
        user.store(undo.blank_text)
    else:
        user.save()
    _write(prefix.path(), prefix.script(own), 0o700)
    _undo_file().unlink(missing_ok=True)
    return f"Condensing is off. Open windows of Claude Code still need {prefix.path()}; after them, it can be deleted."


def was_turned_off() -> bool:
    return prefix.path().exists() and not _undo_file().exists() and not is_on()


def is_on() -> bool:
    return _is_on(UserSettings())


def missing_script() -> str | None:
    """The script that the settings name, if Claude Code cannot run it."""
    named = UserSettings().variables[prefix.VARIABLE]
    return None if os.access(named, os.X_OK) else named


def is_up_to_date(chosen: Settings) -> bool:
    user = UserSettings()
    wanted = prefix.script(_own_prefix(user, _recall(chosen)), _ENTRY, SHORT)
    return Path(user.variables[prefix.VARIABLE]).read_bytes() == os.fsencode(wanted) and _rule(chosen) in user.allowed


def _is_on(user: UserSettings) -> bool:
    return prefix.is_ours(user.variables.get(prefix.VARIABLE))


def _take_over(user: UserSettings) -> _Undo:
    undo = _Undo(user.sections)
    if not (user.stored or "").strip():
        undo.was_blank, undo.blank_text = True, user.stored
    if prefix.VARIABLE in user.variables:
        user.copy_variable(prefix.VARIABLE, to=_OWN_PREFIX)
    elif not prefix.is_ours(exported := os.environ.get(prefix.VARIABLE, "")):
        undo.exported_prefix = exported
    return undo


def _own_prefix(user: UserSettings, undo: _Undo) -> str:
    return str(user.variables.get(_OWN_PREFIX, undo.exported_prefix) or "")


def _rule(chosen: Settings) -> str:
    folder, home = chosen.outputs_dir, Path.home()
    pattern = f"~/{folder.relative_to(home)}" if folder.is_relative_to(home) else f"/{folder}"
    return "Read({}/**)".format(re.sub(r"([*?\[\]])", r"\\\1", pattern))


def _undo_file() -> Path:
    return prefix.path().with_suffix(".json")


def _recall(chosen: Settings) -> _Undo:
    try:
        return _Undo(**json.loads(_undo_file().read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # Then the likeliest past is assumed.
        return _Undo(added_rule=_rule(chosen))


def _write(path: Path, text: str, mode: int) -> None:
    content = os.fsencode(text)
    if not (path.exists() and path.read_bytes() == content):
        with replacing(path) as draft:
            draft.touch(mode)
            draft.write_bytes(content)
    path.chmod(mode)
