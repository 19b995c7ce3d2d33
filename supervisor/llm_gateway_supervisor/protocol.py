"""What clients and the daemon say to each other: one JSON object per line, named by its `type`.

A connection opens with `Acquire`, `Inspect`, `Retire` or `Stop`. The last three, and the `version` of the
first, never change, so that any release can inspect, replace or stop any other. Each side ignores the fields
that it does not know, so a new field with a default needs no new `VERSION`.
"""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal

VERSION = 1
MAX_MESSAGE_BYTES = 64 * 1024

State = Literal["stopped", "loading", "ready", "failed"]


@dataclass(frozen=True)
class Launch:
    """One way to run llama-server. Requests with equal launches share a sidecar."""

    name: str = field(compare=False)
    binary: str
    library_dir: str
    arguments: tuple[str, ...]
    context: int
    slots: int
    stamp: str = ""
    """Changes when the engine or the model file is replaced."""
    fitted_arguments: tuple[str, ...] | None = None
    """Used in place of `arguments` when the model does not fit the GPU."""
    smaller: tuple[str, ...] = field(default=(), compare=False)
    """The models to suggest when this one does not fit."""
    environment: dict[str, str] = field(default_factory=dict, compare=False)
    """The asking window's, so that mending a variable there mends the next start."""
    needs: int = field(default=0, compare=False)
    """Bytes of GPU memory, when wholly offloaded. 0 if that is unknown, or not to be checked."""


@dataclass(frozen=True)
class Acquire:
    """Asks for one slot and `tokens` of the context, for as long as the connection stays open."""

    launch: Launch
    tokens: int = 0
    bulk: bool = False
    """Rows of a batch, which yield to questions."""
    version: int = VERSION


@dataclass(frozen=True)
class Heartbeat:
    """The answer to `Ping`. `progress` grows whenever the sidecar sends the client something."""

    progress: int
    failure: str | None = None
    """The request has failed. The daemon examines the sidecar, then revokes the lease with its finding."""
    unreachable: bool = False
    """It failed because the client could not connect."""


@dataclass(frozen=True)
class Inspect:
    """Asks for a `Status`."""


@dataclass(frozen=True)
class Retire:
    """Asks the daemon to finish its running leases and exit."""


@dataclass(frozen=True)
class Stop:
    """Asks the daemon to exit now."""


@dataclass(frozen=True)
class Ping:
    """Sent every tick. `note` says what a client without a grant is waiting for."""

    note: str


@dataclass(frozen=True)
class Granted:
    url: str
    key: str = field(repr=False)
    spawn: str
    """The sidecar's random alias."""
    slowed: str | None = None
    """Why the model is not wholly on the GPU, where that was not the user's choice."""


@dataclass(frozen=True)
class Refused:
    """The request is over, and asking again will not help."""

    message: str


@dataclass(frozen=True)
class Revoked:
    """The lease is over, or was never granted because the daemon is retiring. Ask again."""

    message: str


@dataclass(frozen=True)
class Status:
    state: State = "stopped"
    model: str | None = None
    port: int | None = None
    daemon_pid: int | None = None
    sidecar_pid: int | None = None
    wanted_port: int | None = None
    idle_seconds: float | None = None
    by_hand: bool = False
    running: int = 0
    waiting: int = 0
    slowed: str | None = None
    failure: str | None = None


Request = Acquire | Heartbeat | Inspect | Retire | Stop
Reply = Ping | Granted | Refused | Revoked | Status

_REPLIES: dict[str, type[Reply]] = {kind.__name__: kind for kind in (Ping, Granted, Refused, Revoked, Status)}


def encode(message: Request | Reply) -> bytes:
    return json.dumps({"type": type(message).__name__, **vars(message)}, default=vars).encode() + b"\n"


def decode_reply(line: bytes) -> Reply:
    """Fields that a newer daemon has added are left out."""
    data: dict[str, Any] = json.loads(line)
    kind = _REPLIES[data["type"]]
    return kind(**{each.name: data[each.name] for each in fields(kind) if each.name in data})
