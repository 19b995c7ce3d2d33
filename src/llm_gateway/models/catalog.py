"""The models that have a name: the built-in ones, the entries of `models.toml`, and every GGUF in `models/`."""

import os

from ..errors import GatewayError
from ..settings import Settings, read_toml
from .model import LocalModel, Model, Origin, name_of

_GEMMA_SAMPLING = {"temperature": 1.0, "top_p": 0.95, "top_k": 64, "min_p": 0.0}


def built_in(settings: Settings) -> list[LocalModel]:
    def gemma(name: str, file: str, repository: str, size: float, context: int, slots: int = 4) -> LocalModel:
        return LocalModel(
            name=name,
            aliases=(f"gemma-4-{name}",),
            path=settings.models_dir / file,
            context=context,
            slots=slots,
            sampling=_GEMMA_SAMPLING,
            origin=Origin(repository, int(size), "gemma4"),
        )

    return [
        gemma("e2b", "gemma-4-E2B_q4_0-it.gguf", "google/gemma-4-E2B-it-qat-q4_0-gguf", 3.3e9, settings.ctx_size),
        gemma("e4b", "gemma-4-E4B_q4_0-it.gguf", "google/gemma-4-E4B-it-qat-q4_0-gguf", 5.1e9, settings.ctx_size),
        # Any more context or slots, and it no longer fits in 8 GB.
        gemma("12b", "gemma-4-12B-it-Q3_K_S.gguf", "bartowski/gemma-4-12B-it-GGUF", 5.7e9, context=4096, slots=1),
        LocalModel(
            name="tiny",
            path=settings.models_dir / "SmolLM2-360M-Instruct-Q8_0.gguf",
            context=min(settings.ctx_size, 8192),
            sampling={"temperature": 0.2, "top_p": 0.9},
            origin=Origin("HuggingFaceTB/SmolLM2-360M-Instruct", 386_000_000, "llama", convert=True),
            is_weak=True,
        ),
    ]


def known(settings: Settings) -> list[Model]:
    listed = _listed(settings)
    models: list[Model] = [m for m in built_in(settings) if not any(own.answers_to(m.name) for own in listed)]
    models += listed
    named = {model.path for model in models if isinstance(model, LocalModel)}
    for file_name in sorted(os.listdir(settings.models_dir)) if settings.models_dir.is_dir() else ():
        if (name := name_of(file_name)) and (path := settings.models_dir / file_name) not in named:
            # Where another model has this name, the file goes by its full one.
            name = file_name if any(model.answers_to(name) for model in models) else name
            models.append(LocalModel(name=name, path=path, context=settings.ctx_size))
    return models


def find(settings: Settings, name: str) -> Model:
    models = known(settings)
    same_name = [model for model in models if model.name.casefold() == name.casefold()]
    for model in [model for model in same_name if model.name == name] or same_name or models:
        if model.answers_to(name):
            return model
    raise GatewayError(f"Unknown model {name[:100]!r}. Choose from: {', '.join(m.name for m in models)}.")


def _listed(settings: Settings) -> list[Model]:
    path = settings.models_dir / "models.toml"
    if entries := read_toml(path):
        from . import model_list  # It imports pydantic, which most users' commands can do without.

        return model_list.parse(entries, path, settings.ctx_size)
    return []
