"""Checks the installation, for `doctor` and `local_llm_health` alike. Loads no model, and starts no daemon."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from llm_gateway_supervisor import client, ports
from llm_gateway_supervisor.errors import SupervisorError
from llm_gateway_supervisor.protocol import Status

from ..claude import registration
from ..engine import abilities, binary, hardware
from ..errors import GatewayError
from ..models import embedding, gguf_file
from ..models.model import LocalModel, RemoteModel
from . import condense
from .status import describe
from .window import Window

_SHOWN_INSTRUCTIONS = ("AVX", "FMA", "SSE3", "NEON", "DOTPROD", "MATMUL", "SVE", "AMX")


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str

    def __str__(self) -> str:
        return f"{self.status.upper() if self.status != 'ok' else 'ok':4} {self.name}: {self.detail}"


class _Warning(GatewayError):
    """It works, but not as well as it could."""


async def examine(window: Window, *, over_mcp: bool = False) -> list[Check]:
    exam = _Exam(window)
    checks = [await _run(exam.settings)]
    if checks[0].status == "ok":
        steps = [exam.model, exam.embeddings, exam.engine, exam.cpu, exam.sidecar, exam.gpu, exam.port]
        # A call that has come over MCP is proof enough of the registration.
        checks += [await _run(step) for step in (steps if over_mcp else [*steps, exam.registration, exam.condense])]
    return [check for check in checks if check.detail]


async def _run(step: Callable[[], Awaitable[str]]) -> Check:
    try:
        return Check(step.__name__, "ok", await step())
    except (GatewayError, SupervisorError, OSError) as error:
        return Check(step.__name__, "warn" if isinstance(error, _Warning) else "fail", str(error))


class _Exam:
    """Each step returns its finding, or nothing where an earlier failure leaves it nothing to say."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._model: LocalModel | RemoteModel | None = None
        self._architecture: str | None = None
        self._able: abilities.Abilities | None = None
        self._status: Status | None = None

    async def settings(self) -> str:
        self._window.settings.daemon.make_folders()
        return f"files in {self._window.settings.project_dir}, logs in {self._window.settings.state_dir}"

    async def model(self) -> str:
        model = self._model = self._window.model()
        if isinstance(model, RemoteModel):
            await self._window.dispatcher.remote.check(model)
            return f"{model.name} answers at {model.url}"
        model.check()
        self._architecture = model.architecture
        for file in model.files:
            header = await asyncio.to_thread(gguf_file.read, file)
            if not (header and header.is_whole):
                again = f"llm-gateway pull {model.name if model.origin else 'OWNER/REPO:FILE'}"
                raise GatewayError(f"{file} is truncated or damaged. Delete it, and run `{again}`.")
        return f"{model.name} is present"

    async def embeddings(self) -> str:
        folder = embedding.folder_of(self._window.settings)
        if lacking := await asyncio.to_thread(embedding.lacking, folder):
            path = lacking[0].path(folder)
            fault = f"{path} is damaged" if path.exists() else "the embedding model is missing"
            raise _Warning(f"{fault}. {embedding.WITHOUT_IT}")
        return f"{folder.name} is present"

    async def engine(self) -> str:
        if isinstance(self._model, RemoteModel):
            return ""
        found = binary.find(self._window.settings)
        self._able = await asyncio.to_thread(abilities.examine, found, self._architecture)
        if not self._able.knows_architecture:
            chosen = f" --model {self._model.name}" if self._model else ""
            raise GatewayError(
                f"{found.path} is too old for the {self._architecture} architecture. Run `llm-gateway setup{chosen}`."
            )
        return f"{found.path} runs"

    async def cpu(self) -> str:
        if not self._able or not self._able.instructions:
            return ""
        used = " ".join(name for name in self._able.instructions if name.startswith(_SHOWN_INSTRUCTIONS))
        if hardware.has_avx2() and "AVX2" not in self._able.instructions and not self._able.gpus:
            raise _Warning(
                f"the engine uses {used or 'no vector instructions'}, not this processor's AVX2, and is up to 10 "
                "times slower for it. Run `llm-gateway setup --build`."
            )
        return f"the engine uses {used}"

    async def sidecar(self) -> str:
        status = self._status = await client.status(self._window.settings.daemon)
        if status.state == "failed":
            raise GatewayError(f"{describe(status)} The next call tries again; `llm-gateway stop` clears this.")
        return describe(status) + (f"; daemon pid {status.daemon_pid}" if status.daemon_pid else "")

    async def gpu(self) -> str:
        if not self._able:
            return ""
        if not self._able.gpus:
            if gpu := await asyncio.to_thread(hardware.gpu):
                raise GatewayError(
                    f"{gpu.name} is present, but the engine cannot use it. Run `llm-gateway setup --build`"
                    + (", with the CUDA toolkit installed." if gpu.kind == "cuda" else ".")
                )
            return "none found; the CPU does the work"
        if self._window.settings.ngl == 0:
            raise _Warning(
                f"{self._able.gpus[0]} is unused, because LOCAL_LLM_NGL, or ngl in config.toml, is 0. Remove it."
            )
        if self._status and self._status.slowed:
            raise _Warning(f"{self._status.model} is {self._status.slowed}. Free the GPU, and run `llm-gateway stop`.")
        is_loaded = self._status and self._status.state == "ready"
        return f"the engine {'is using' if is_loaded else 'will use'} {', '.join(self._able.gpus)}"

    async def port(self) -> str:
        config, status = self._window.settings.daemon, self._status
        if status is None:
            return ""
        if status.port:
            return f"{status.port} is ours"
        if (port := ports.choose(config)) != config.port:
            return f"{config.port} is held by {ports.holder(config.port)}, so a free one will be used"
        return f"{port} is free"

    async def registration(self) -> str:
        if registration.has_plugin():
            return "installed as a Claude Code plugin"
        if found := registration.any_of_ours():
            if not shutil.which(found.command[0]):
                raise GatewayError(f"Claude Code runs {found.command[0]}, which is gone. Run `llm-gateway setup`.")
            return f"Claude Code runs {found.command[0]}"
        kind = GatewayError if registration.claude() else _Warning
        raise kind(f"not registered with Claude Code. Run `{registration.ours().shell_line}`.")

    async def condense(self) -> str:
        if not condense.is_on():
            return "off; `llm-gateway condense on` gives Claude digests of long command output"
        if script := condense.missing_script():
            raise GatewayError(
                f"Claude Code's shell prefix, {script}, is missing or cannot be run, so all its commands fail. "
                "Run `llm-gateway condense on`, or `off`."
            )
        if not condense.is_up_to_date(self._window.settings):
            raise _Warning("on, but for another installation or other settings. Run `llm-gateway condense on`.")
        return "on"
