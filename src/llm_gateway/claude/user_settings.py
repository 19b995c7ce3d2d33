"""The user's `settings.json`: the one file of Claude Code's that we change, and then only where we must."""

import json
import os
import shutil
from typing import Any

from ..errors import GatewayError
from ..storage.atomic import replacing
from . import json_text
from .config import read, settings_file

ENV = ("env",)
ALLOW = ("permissions", "allow")
_CONTAINERS: dict[tuple[str, ...], type] = {ENV: dict, ALLOW[:1]: dict, ALLOW: list}


class UserSettings:
    """Changes are made in memory, and stored by `save`."""

    def __init__(self) -> None:
        self.path = settings_file()
        self.stored: str | None = None
        """None where there is no file."""
        read(self.path, self._load)
        self._text = self.stored if self.stored and self.stored.strip() else "{}\n"
        for route, kind in _CONTAINERS.items():
            if not isinstance(self._get(route, kind()), kind):
                raise GatewayError(
                    f"`{'.'.join(route)}` in {self.path} is not {'a list' if kind is list else 'an object'}. "
                    "Correct it, and try again."
                )

    @property
    def variables(self) -> dict[str, Any]:
        return dict(self._get(ENV, {}))

    @property
    def allowed(self) -> list[Any]:
        return list(self._get(ALLOW, []))

    @property
    def sections(self) -> list[str]:
        """Which of those that we write to are there."""
        return [".".join(route) for route in _CONTAINERS if self._get(route) is not None]

    @property
    def is_empty(self) -> bool:
        return not self._get(())

    def set_variable(self, name: str, value: str) -> None:
        if self.variables.get(name) != value:
            self._spell(name, json.dumps(value, ensure_ascii=False))

    def copy_variable(self, name: str, to: str) -> None:
        self._spell(to, json_text.source(self._text, (*ENV, name)))

    def unset_variable(self, name: str) -> None:
        if name in self.variables:
            self._text = json_text.remove(self._text, (*ENV, name))

    def allow(self, rule: str) -> None:
        self._make(ALLOW)
        self._text = json_text.append(self._text, ALLOW, json.dumps(rule, ensure_ascii=False))

    def disallow(self, rule: str | None) -> None:
        if rule is not None and rule in self.allowed:
            self._text = json_text.remove(self._text, (*ALLOW, self.allowed.index(rule)))

    def drop_empty_sections(self, keep: list[str]) -> None:
        for route in reversed(_CONTAINERS):
            if ".".join(route) not in keep and self._get(route) in ({}, []):
                self._text = json_text.remove(self._text, route)

    def save(self) -> None:
        self.store(self._text)

    def store(self, text: str | None) -> None:
        """None deletes the file."""
        if text == self.stored:
            return
        if UserSettings().stored != self.stored:
            raise GatewayError(f"{self.path} was changed by another program just now. Try again.")
        if self.stored is not None and not os.access(self.path, os.W_OK):
            raise GatewayError(f"{self.path} is read-only. Make it writable, and try again.")
        if text is None:
            self.path.resolve().unlink()
        else:
            with replacing(self.path) as draft:
                draft.touch(0o600)  # It may hold keys.
                draft.write_bytes(text.encode())
                if self.stored is not None:
                    shutil.copymode(self.path, draft)
        self.stored = text

    def _load(self) -> object:
        self.stored = self.path.read_bytes().decode()
        return json.loads(self.stored.encode().strip() or "{}")

    def _get(self, route: tuple[str, ...], default: object = None) -> Any:
        value = json.loads(self._text.encode())
        for key in route:
            if key not in value:
                return default
            value = value[key]
        return value

    def _make(self, route: tuple[str, ...]) -> None:
        if self._get(route) is None:
            self._make(route[:-1])
            self._text = json_text.append(self._text, route[:-1], json.dumps(_CONTAINERS[route]()), route[-1])

    def _spell(self, name: str, value: str) -> None:
        self._make(ENV)
        if name in self.variables:
            self._text = json_text.put(self._text, (*ENV, name), value)
        else:
            self._text = json_text.append(self._text, ENV, value, name)
