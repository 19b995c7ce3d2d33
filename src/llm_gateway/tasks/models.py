"""The list of models."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from ..engine import hardware, launch
from ..errors import GatewayError
from ..models import catalog
from ..models.model import LocalModel, Model, RemoteModel
from ..settings import Settings

_WORKING_BYTES = 1_000_000_000  # A rough allowance for the context and the compute buffers, where no header tells.


@dataclass(frozen=True)
class Listed:
    name: str
    default: bool
    context: int
    present: bool | None = None
    size: int | None = None
    fits_gpu: bool | None = None
    path: str | None = None
    url: str | None = None


def listing(settings: Settings) -> list[Listed]:
    gpu = hardware.gpu()

    def row(model: Model) -> Listed:
        default = model.answers_to(settings.model)
        if isinstance(model, RemoteModel):
            return Listed(model.name, default, model.context, url=model.url)
        size = model.size
        fits = _needs(settings, model, size) <= gpu.memory if size and gpu and gpu.memory else None
        return Listed(model.name, default, model.context, model.is_present, size, fits, str(model.path))

    return [row(model) for model in catalog.known(settings)]


def _needs(settings: Settings, model: LocalModel, size: int) -> int:
    """The GPU memory that a load would check for, if the model and an engine are there to tell."""
    with suppress(GatewayError):
        if needs := asyncio.run(launch.plan(settings, model)).needs:
            return needs
    return size + _WORKING_BYTES
