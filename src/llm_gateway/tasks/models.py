"""The list of models."""

from dataclasses import dataclass

from ..engine import hardware
from ..models import catalog
from ..models.model import Model, RemoteModel
from ..settings import Settings

_WORKING_BYTES = 1_000_000_000  # A rough allowance for the context and the compute buffers.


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
        fits = size + _WORKING_BYTES <= gpu.memory if size and gpu and gpu.memory else None
        return Listed(model.name, default, model.context, model.is_present, size, fits, str(model.path))

    return [row(model) for model in catalog.known(settings)]
