"""What a bug report needs to know of this machine. It loads the model and times it, with prompts of its own."""

import asyncio
import platform
import re
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import psutil

from llm_gateway_supervisor import client, logs, nvidia
from llm_gateway_supervisor.errors import SupervisorError

from .. import __version__
from ..batch.prefix import Prefix
from ..engine import abilities, binary, hardware, launch
from ..errors import GatewayError
from ..inference import chat
from ..inference.completion import Listener
from ..ledger.usage import Usage
from ..models.model import LocalModel
from ..progress import Progress
from ..sizes import human
from . import doctor
from .window import Window

_LIBRARIES = ("mcp", "httpx")
_PROMPT = "Each line is a short message from a customer, which is to be sorted by what it asks for.\n" * 12
_WRITTEN_TOKENS = 48
_SHOWN_FLAGS = ("--swa-full", "--spec-type")  # The others may be the user's own, with paths or keys.


async def report(window: Window, progress: Progress) -> str:
    checks = await doctor.examine(window)
    gpu = await asyncio.to_thread(hardware.gpu)
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    lines = [
        f"llm-gateway: {__version__}, Python {platform.python_version()}, {libraries}",
        f"system: {platform.platform()}, {psutil.cpu_count()} cores, {human(hardware.memory())} of memory",
        f"gpu: {_describe(gpu) if gpu else 'none found'}",
    ]
    private = {str(Path.home()): "~"}
    try:
        model = window.model()
        if isinstance(model, LocalModel):
            async for line in _trial(window, model, progress):
                lines.append(line)
        else:
            lines.append("model: on another server, so nothing was measured")
            private[model.url] = "URL"
    except (GatewayError, SupervisorError, OSError) as error:
        lines.append(f"stopped here: {error}")
    # The rest of a registration's finding is a command line, which can hold the user's variables.
    lines += [str(check).partition(" Run `claude")[0] for check in checks if check.status != "ok"]
    text = "\n".join(lines)
    for secret, shown in private.items():
        text = text.replace(secret, shown) if len(secret) > 1 else text
    return text


def _describe(gpu: hardware.Gpu) -> str:
    free = sum(mebibytes or 0 for _, mebibytes in nvidia.cards("memory.free")) * 2**20
    details = [
        gpu.name,
        gpu.memory and human(gpu.memory),
        free and f"{human(free)} free",
        gpu.cuda_version and f"CUDA {gpu.cuda_version}",
        gpu.compute_capability and f"compute capability {gpu.compute_capability}",
    ]
    return ", ".join(str(each) for each in details if each)


async def _trial(window: Window, model: LocalModel, progress: Progress) -> AsyncIterator[str]:
    """Line by line, so that a failure leaves what was learnt before it."""
    settings = window.settings
    engine = binary.find(settings)
    able = await asyncio.to_thread(abilities.examine, engine, None)
    about = (await asyncio.to_thread(engine.run, "--version")).stdout
    yield f"engine: {engine.path}, {', '.join(re.findall(r'(?m)^(?:version|built with).*', about))}"
    yield f"backend: {', '.join(able.gpus) or 'CPU'} ({' '.join(able.instructions)})"
    plan = await launch.plan(settings, model)
    facts = [model.path.name, human(model.size or 0), f"context {model.context}", f"{model.slots} slots"]
    facts += [flag for flag in _SHOWN_FLAGS if flag in plan.arguments]
    yield f"model: {', '.join(facts)}" + (f", estimated to need {human(plan.needs)}" if plan.needs else "")

    # Newer engines log their layers only at this level. As a launch of its own, it is also loaded afresh.
    model = replace(model, flags=(*model.flags, "-lv", "4"))
    async with client.borrowing(settings.daemon):
        started = time.monotonic()
        slowed = await window.dispatcher.load(model, Listener(progress.say))
        yield f"load: {time.monotonic() - started:.1f} s" + (f", {slowed}" if slowed else "")
        log = logs.read(settings.daemon.sidecar_log)
        layers = re.findall(r"offloaded (\d+)/(\d+) layers", log) if able.gpus else ()
        yield f"layers on the GPU: {' of '.join(layers[-1]) if layers else 'not logged' if able.gpus else 'none'}"
        progress.say("measuring")
        yield f"speed: {await window.dispatcher.run(model, model.context, _speeds, Listener(), bulk=False)}"
        yield f"prefix: {await _prefix_reuse(window, model)}"
        yield f"memory: {await _memory(window, log)}"


async def _speeds(server: chat.Server) -> str:
    await chat.post(server, "/completion", {"prompt": "Warm up.", "n_predict": 2})
    # Were it to go on with the repeated lines, speculation would flatter it.
    body = {"prompt": f"{_PROMPT}Once upon a time", "n_predict": _WRITTEN_TOKENS, "ignore_eos": True, "seed": 0}
    timings = (await chat.post(server, "/completion", body))["timings"]
    return (
        f"reads {timings['prompt_per_second']:.0f} tok/s ({timings['prompt_n']} tokens), "
        f"writes {timings['predicted_per_second']:.0f} tok/s ({timings['predicted_n']} tokens)"
    )


async def _prefix_reuse(window: Window, model: LocalModel) -> str:
    """As a batch's rows would find it, once they have had the time to settle."""
    prefix, last = Prefix(window.dispatcher, model, Usage()), Usage()

    async def row(number: int, server: chat.Server) -> Usage:
        if not prefix.text:
            await prefix.set(server, _PROMPT)
        prompt = f"{_PROMPT}{number} is the number of this message, which is the last."
        return chat.usage_of((await chat.post(server, "/completion", {"prompt": prompt, "n_predict": 1}))["timings"])

    for number in range(2 * model.slots + 2):
        await prefix.keep()
        last = await window.dispatcher.run(model, model.context, partial(row, number), Listener(), bulk=False)
        prefix.count(last)
    verdict = "reused" if last.cached_tokens > prefix.tokens / 2 else "NOT reused"
    return f"{verdict}: a row read {last.prompt_tokens - last.cached_tokens} of its {last.prompt_tokens} tokens"


async def _memory(window: Window, log: str) -> str:
    by_device: dict[str, float] = {}
    for device, mebibytes in re.findall(r"(\w+) +(?:model|KV|compute) buffer size = +([\d.]+) MiB", log):
        by_device[device] = by_device.get(device, 0) + float(mebibytes) * 2**20
    parts = [f"{device} {human(size)}" for device, size in by_device.items() if size]
    if pid := (await client.status(window.settings.daemon)).sidecar_pid:
        with suppress(psutil.Error):
            parts.append(f"the process {human(psutil.Process(pid).memory_info().rss)}")
    return ", ".join(parts)
