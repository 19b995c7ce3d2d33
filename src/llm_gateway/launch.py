"""The command line that runs a model on the engine at hand."""

import asyncio

from llm_gateway_supervisor import environment
from llm_gateway_supervisor.protocol import Launch

from . import binary, catalog
from .model import LocalModel
from .settings import Settings

ALL_LAYERS = 99

# Each is passed only to an engine whose --help lists it.
_TUNING = (
    ("--offline",),
    ("--no-slots",),  # That endpoint would show one window's prompt to another.
    ("--jinja",),
    ("--kv-unified",),  # Any one request may use the whole context.
    ("--no-warmup",),
    ("--cache-ram", "256"),  # With the defaults of these two, host memory grows by gigabytes.
    ("--ctx-checkpoints", "4"),
    ("--no-cache-idle-slots",),  # Else a batch's prefix is copied out of its slots and back between rows.
    ("--batch-size", "512"),  # The engine reports progress, and notices a cancellation, once per batch.
    ("--log-colors", "off"),
)

# Guesses that text which has begun to repeat will go on doing so, and checks 15 tokens in one step. A shorter
# match fires in prose, where it fails, and a longer guess costs summaries more than it gains.
_SPECULATION = ("--spec-type", "ngram-simple", "--spec-ngram-simple-size-n", "8", "--spec-ngram-simple-size-m", "15")


async def plan(settings: Settings, model: LocalModel) -> Launch:
    model.check()
    engine = binary.find(settings)
    flags = engine.cached_flags(settings.state_dir) or await asyncio.to_thread(engine.learn_flags, settings.state_dir)

    def supported(*options: tuple[str, ...]) -> list[str]:
        return [word for option in options if option[0] in flags for word in option]

    common = [
        *("--model", str(model.files[0]), "--ctx-size", str(model.context), "--parallel", str(model.slots)),
        *supported(("--no-ui",) if "--no-ui" in flags else ("--no-webui",), *_TUNING),
        *(_SPECULATION if "--spec-ngram-simple-size-n" in flags and "--spec-type" not in model.flags else ()),
    ]
    layers = ALL_LAYERS if settings.ngl is None else settings.ngl
    may_fit = settings.ngl is None and "--fit" in flags
    return Launch(
        name=model.name,
        binary=str(engine.path),
        library_dir=str(engine.library_dir),
        arguments=(*common, "--n-gpu-layers", str(layers), *supported(("--fit", "off")), *model.flags),
        fitted_arguments=(*common, "--fit", "on", *model.flags) if may_fit else None,
        context=model.context,
        slots=model.slots,
        stamp=f"{engine.stamp} {binary.stamp(model.path)}",
        smaller=_smaller(settings, model),
        environment=environment.for_engine(str(engine.library_dir)),
    )


def _smaller(settings: Settings, model: LocalModel) -> tuple[str, ...]:
    size = model.source.size if model.source else model.size or 0
    return tuple(other.name for other in catalog.built_in(settings) if other.source and other.source.size < size)
