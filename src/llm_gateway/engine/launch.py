"""The command line that runs a model on the engine at hand."""

import re
from contextlib import suppress

from llm_gateway_supervisor import environment
from llm_gateway_supervisor.protocol import Launch

from ..models import catalog, gguf_file
from ..models.footprint import Footprint
from ..models.model import LocalModel
from ..settings import Settings
from ..storage import memo
from . import binary

ALL_LAYERS = 99

# A sliding-window model can reuse any start of its last prompt only if it keeps the tokens that have left the window.
# That costs E2B about 70 MB and E4B 230 MB. 12B's 840 MB would not fit in 8 GB, so its batches rely on checkpoints.
MOST_WINDOW_BYTES = 512 * 2**20
_WORKING_BYTES = 768 * 2**20  # The compute buffers and the driver's own.
# With one of these the user has placed or sized things by hand, and our estimate would be wrong.
_MEMORY_FLAG = re.compile(
    r"-(?:ct[kv]|ot|ngl|nkvo|dev|n?cmoe)$|--(?:cache-type|override-tensor|device|no-kv|.*(?:moe|layers))"
)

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
    flags = set(await memo.recall(settings.state_dir / "engine-flags.json", engine.path, lambda: [*engine.probe()]))
    size = Footprint(**await memo.recall(settings.state_dir / "footprints.json", model.path, lambda: _measure(model)))
    least, most = (size.total(model.context, model.slots, keeps_all=each) for each in (False, True))
    keeps_all = "--swa-full" in model.flags or (size.window > 0 and most - least <= MOST_WINDOW_BYTES)

    def supported(*options: tuple[str, ...]) -> list[str]:
        return [word for option in options if option[0] in flags for word in option]

    common = [
        *("--model", str(model.files[0]), "--ctx-size", str(model.context), "--parallel", str(model.slots)),
        *supported(("--no-ui",) if "--no-ui" in flags else ("--no-webui",), *_TUNING),
        *(supported(("--swa-full",)) if keeps_all else ()),
        *(_SPECULATION if "--spec-ngram-simple-size-n" in flags and "--spec-type" not in model.flags else ()),
    ]
    layers = ALL_LAYERS if settings.ngl is None else settings.ngl
    is_estimated = size.weights > 0 and not any(map(_MEMORY_FLAG.match, model.flags))
    may_fit = settings.ngl is None and "--fit" in flags
    return Launch(
        name=model.name,
        binary=str(engine.path),
        library_dir=str(engine.library_dir),
        arguments=(*common, "--n-gpu-layers", str(layers), *supported(("--fit", "off")), *model.flags),
        fitted_arguments=(*common, "--fit", "on", *model.flags) if may_fit else None,
        context=model.context,
        slots=model.slots,
        stamp=f"{memo.stamp(engine.path)} {memo.stamp(model.path)}",
        smaller=_smaller(settings, model),
        environment=environment.for_engine(str(engine.library_dir)),
        needs=(most if keeps_all else least) + _WORKING_BYTES if may_fit and is_estimated else 0,
    )


def _measure(model: LocalModel) -> dict[str, int]:
    """A header that makes no sense is the engine's to diagnose."""
    headers = [header for file in model.files if (header := gguf_file.read(file))]
    with suppress(TypeError, ValueError):
        if headers:
            return vars(Footprint.of(headers))
    return {}


def _smaller(settings: Settings, model: LocalModel) -> tuple[str, ...]:
    size = model.origin.size if model.origin else model.size or 0
    return tuple(other.name for other in catalog.built_in(settings) if other.origin and other.origin.size < size)
