"""Calls a shell prefix the way Claude Code 2.1 does: for the Bash tool, for a hook and for an MCP server."""

import itertools
import json
import os
import shlex
import socket
import subprocess
from pathlib import Path

VARIABLE = "CLAUDE_CODE_SHELL_PREFIX"
_NUMBERS = itertools.count()
_PREAMBLE = (
    "source {home}/.claude/shell-snapshots/snapshot.sh 2>/dev/null || true && "
    "{{ \\builtin shopt -u extglob failglob || \\builtin setopt NO_EXTENDED_GLOB; }} >/dev/null 2>&1 || true && "
    "{{ 'eval' 'case \"${{LD_LIBRARY_PATH:-/}}\" in '\"'\"''\"'\"') ;; esac' 2>/dev/null || :; }}"
)


def quote(text):
    return "'" + text.replace("'", "'\"'\"'") + "'"


class Call:
    def __init__(self, process, file):
        self.process, self.file = process, file

    @property
    def text(self):
        return self.file.read_text(errors="replace")

    def result(self):
        return self.process.wait(), self.text


class ClaudeCode:
    def __init__(self, world, shell):
        self.world, self.shell = world, shell
        self.cwd_file = world.root / "cwd"
        # The settings' variables are read once, when a window opens.
        settings = self.world.home / ".claude/settings.json"
        self.variables = json.loads(settings.read_text()).get("env", {}) if settings.exists() else {}

    def script(self, command):
        preamble = _PREAMBLE.format(home=self.world.home)
        no_input = "" if "<<" in command else " < /dev/null"
        return f"{preamble} && eval {quote(command)}{no_input} && pwd -P >| {self.cwd_file}"

    def start(self, command, script=None, file=None, **variables):
        file = Path(file or self.world.root / f"temporary/project/session/tasks/b{next(_NUMBERS)}.output")
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("ab") as output:
            process = self.world.start(
                "-c",
                self._prefixed(script or self.script(command)),
                command=[self.shell],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.world.work,
                env=os.environ | self.variables | {"SHELL": self.shell} | variables,
                start_new_session=True,
            )
        return Call(process, file)

    def bash(self, command, **options):
        return self.start(command, **options).result()

    def hook(self, command, event=""):
        return self._over_sockets(["/bin/sh", "-c", self._prefixed(command)], event, {})[1:]

    def server(self, *words, request="", **variables):
        """The pid of Claude Code's child comes first."""
        return self._over_sockets([self.variables[VARIABLE], shlex.join(words)], request, variables)

    def _prefixed(self, script):
        if not (prefix := self.variables.get(VARIABLE)):
            return script
        program, mark, options = prefix.rpartition(" -")
        return f"{shlex.quote(program) + mark + options if program else shlex.quote(prefix)} {quote(script)}"

    def _over_sockets(self, command, request, variables):
        ours, theirs = socket.socketpair()
        with ours, ours.makefile() as answer:
            ours.sendall(request.encode())
            ours.shutdown(socket.SHUT_WR)
            with theirs:
                environment = os.environ | self.variables | {"SHELL": self.shell} | variables
                process = self.world.start(command=command, stdin=theirs, stdout=theirs, env=environment)
            text = answer.read()
        return process.pid, process.wait(), text
