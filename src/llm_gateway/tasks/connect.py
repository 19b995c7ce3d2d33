"""The step of `setup` that connects Claude Code: the registration, and what spares the user its prompts."""

import json
import shlex
import tempfile
from pathlib import Path

from .. import settings
from ..claude import registration
from ..claude.config import registry_file
from ..claude.registration import NAME
from ..install.dialogue import Dialogue


def connect(chosen: settings.Settings, user: Dialogue) -> None:
    _register(user)
    user.say(f"To spare a prompt on every call, add to ~/.claude/settings.json:\n{registration.permission_rules()}")
    _offer_roots(chosen.roots, user)


def _register(user: Dialogue) -> None:
    registration.drop_spare_copy()
    earlier, wanted = registration.under_our_name(), registration.successor()
    if earlier == wanted or registration.has_plugin():
        user.say("Claude Code: already registered")
    elif registration.claude():
        if earlier:
            user.say(f"Claude Code's {NAME} now runs: {shlex.join(earlier.command)}")
            user.consent("Replace it?")
        registration.put(wanted)
        kept = f", with its variables {', '.join(wanted.variables)}" if wanted.variables else ""
        user.say(f"Claude Code: registered as {NAME}{kept}")
    else:
        if earlier or wanted.variables:
            user.say(
                f"`claude` is not on PATH, so {NAME} in {registry_file()} is left as it is. "
                "Put it on PATH and run `llm-gateway setup` again, which keeps the variables."
            )
        else:
            user.say(f"`claude` is not on PATH. To register with Claude Code, run:\n  {wanted.shell_line}")
        user.say(f"For other MCP clients:\n  {wanted.json}")


def _offer_roots(roots: tuple[Path, ...], user: Dialogue) -> None:
    # On macOS, TMPDIR is a folder in /var/folders, yet people and Claude still write their logs to /tmp.
    temporary = dict.fromkeys([Path("/tmp"), Path(tempfile.gettempdir())])
    if not (lacking := [folder for folder in temporary if folder not in roots]):
        return
    named, wanted = " and ".join(map(str, lacking)), [str(root) for root in (*roots, *lacking)]
    if user.offer(f"Logs often land in {named}. May Claude use files there through the gateway?"):
        settings.save(roots=wanted)
    else:
        listed = json.dumps(wanted, ensure_ascii=False)
        user.say(f"To let Claude read logs in {named}, set roots = {listed} in {settings.config_file()}")
