"""Chooses the fastest engine that this machine can have."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..engine import abilities, binary, hardware
from ..errors import GatewayError
from ..settings import Settings
from . import prebuilt
from .build import Build
from .prebuilt import Prebuilt

Kind = Literal["prebuilt gpu", "build gpu", "build cpu", "prebuilt cpu"]
Installed = Kind | Literal["own"]


@dataclass(frozen=True)
class Machine:
    gpu: hardware.Gpu | None
    has_avx2: bool
    can_compile: bool
    cuda_compiler: str | None

    @classmethod
    def detect(cls) -> "Machine":
        gpu = hardware.gpu()
        cuda_compiler = hardware.cuda_compiler() if gpu and gpu.kind == "cuda" else None
        return cls(gpu, hardware.has_avx2(), hardware.compiler() is not None, cuda_compiler)


def preference(machine: Machine, *, may_build: bool) -> list[Kind]:
    """Best first. Each is tried if the ones before it fail, or are too old for the model."""
    builds = may_build and machine.can_compile
    order: list[Kind] = []
    if machine.gpu:
        order.append("prebuilt gpu")
        if builds and (machine.gpu.kind == "metal" or machine.cuda_compiler):
            order.append("build gpu")
    # The prebuilt x86 engine has no AVX. Elsewhere it is as good as a build, as long as it knows the model.
    cpu: list[Kind] = ["build cpu", "prebuilt cpu"] if machine.has_avx2 else ["prebuilt cpu", "build cpu"]
    return order + [kind for kind in cpu if builds or kind != "build cpu"]


def installed(settings: Settings) -> Installed:
    """What the engine in use is."""
    engine = binary.find(settings)
    if not settings.server_bin and engine.path.is_relative_to(binary.native_dir(settings)):
        return "build gpu" if abilities.examine(engine, None).gpus else "build cpu"
    if not settings.server_bin and engine.path.is_relative_to(binary.prebuilt_dir(settings)):
        return "prebuilt gpu" if abilities.examine(engine, None).gpus else "prebuilt cpu"
    return "own"


def wanted(order: list[Kind], current: Installed | None) -> list[Kind]:
    """What would be better than the current engine. Of those that work, only a prebuilt CPU engine is replaced."""
    if current is None:
        return order
    return order[: order.index(current)] if current == "prebuilt cpu" else []


def candidates(
    kinds: list[Kind], settings: Settings, machine: Machine, architecture: str | None, say: Callable[[str], None]
) -> Iterator[Build | Prebuilt]:
    """Looks each one up only when the one before it has failed."""
    for kind in kinds:
        if kind.startswith("build"):
            cuda_compiler = machine.cuda_compiler if kind == "build gpu" else None
            yield Build(binary.native_dir(settings), None, cuda_compiler)
            continue
        try:
            gpu = machine.gpu if kind == "prebuilt gpu" else None
            yield prebuilt.plan(binary.prebuilt_dir(settings), gpu, architecture)
        except GatewayError as error:
            say(str(error))
