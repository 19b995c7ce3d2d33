"""Proves an engine by loading the model on it. Knowing the architecture is not enough: its files change too."""

import asyncio

from llm_gateway_supervisor import environment, ticks
from llm_gateway_supervisor.config import DaemonConfig
from llm_gateway_supervisor.errors import OutOfMemoryError, SilentStartError, TransientStartError, UnfitEngineError
from llm_gateway_supervisor.loader import Loader
from llm_gateway_supervisor.protocol import Launch

from ..engine import abilities
from ..engine.binary import Binary
from ..errors import GatewayError
from ..models.model import LocalModel
from ..settings import Settings

_CONTEXT = 512
_LIGHTER = (("--fit", "off"), ("--no-repack",), ("--offline",), ("--no-slots",))


def prove(engine: Binary, model: LocalModel, settings: Settings) -> None:
    """Raises `GatewayError` if another engine might do better, and `StartError` if the model is at fault.

    Until the model has been downloaded, only its architecture can be tried.
    """
    if not abilities.examine(engine, model.architecture).knows_architecture:
        raise GatewayError(f"{engine.path} is too old for the {model.architecture} architecture.")
    if not model.is_present:
        return
    # Beside the daemon and not through it, whose model may be at work.
    config = DaemonConfig(settings.state_dir / "trial", port=0)
    config.make_folders()
    try:
        asyncio.run(_load(_launch(engine, model, settings), config))
    except OutOfMemoryError:
        pass  # It got as far as the weights, so it has understood the file.
    except UnfitEngineError as error:
        raise GatewayError(f"{engine.path} cannot load {model.name}: {error.cause}.") from error
    except (TransientStartError, SilentStartError) as error:
        raise GatewayError(str(error)) from error
    except TimeoutError:
        raise GatewayError(f"{engine.path} did not finish loading {model.name}. Log: {config.sidecar_log}") from None


def _launch(engine: Binary, model: LocalModel, settings: Settings) -> Launch:
    flags = engine.probe()
    # One layer takes little GPU memory, and lets the engine's warm-up show that it has kernels for this card.
    layers = 0 if settings.ngl == 0 else 1
    arguments = (
        *model.flags,
        *("--model", str(model.files[0]), "--ctx-size", str(_CONTEXT), "--parallel", "1"),
        *("--n-gpu-layers", str(layers)),
        *(word for option in _LIGHTER if option[0] in flags for word in option),
    )
    return Launch(
        name=model.name,
        binary=str(engine.path),
        library_dir=str(engine.library_dir),
        arguments=arguments,
        context=_CONTEXT,
        slots=1,
        environment=environment.for_engine(str(engine.library_dir)),
    )


async def _load(launch: Launch, config: DaemonConfig) -> None:
    loader = Loader(config)
    try:
        async with asyncio.timeout(ticks.LONGEST_LOAD * ticks.TICK):
            await loader.load(launch)
    finally:
        await loader.unload()
