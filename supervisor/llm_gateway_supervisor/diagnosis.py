"""Turns a dead llama-server's output into the cause and the next step."""

import re
import shlex
import signal
from pathlib import Path

from .errors import (
    OutOfMemoryError,
    SilentStartError,
    StartError,
    SupervisorError,
    TransientStartError,
    UnfitEngineError,
)
from .protocol import Launch

RUNS_FOR_A_LOG = 10
"""See `lost_its_log`. With several busy processes to a core, about one run in ten loses it."""

_DOCTOR = "Run `llm-gateway doctor`."
_REBUILD = "Run `llm-gateway setup --build`."
_LIBRARY = re.compile(r"error while loading shared libraries: ([^:\s]+)|Library not loaded: (\S+)")
_LINKER = re.compile(r"symbol lookup error|version `[^']+' not found|Symbol not found")
_MEMORY = re.compile(
    r"out of memory|cudaMalloc failed|(?:failed|unable) to allocate(?!.*pinned)|OutOfDeviceMemory|bad_alloc"
    r"|Insufficient Memory|ALLOC_FAILED",
    re.I,
)
# An engine that knows an architecture's name may still expect the tensors and keys of its earlier files.
_TOO_NEW = re.compile(
    r"(?:unknown|unsupported) model architecture|unknown (?:pre-)?tokenizer|invalid ggml type"
    r"|only supports up to version|wrong number of tensors|too many tensors created|missing tensor"
    r"|tensor '[^']+' (?:not found|has wrong shape)|key not found in model|key \S+ has wrong (?:type|array length)"
)
_NO_KERNELS = re.compile(r"no kernel image is available|PTX was compiled with an unsupported toolchain")
_TRUNCATED = re.compile(r"not within the file bounds|failed to read|unexpectedly reached end of file")
_BAD_FLAG = re.compile(r"error: invalid argument|error while handling argument")
_POISONED = re.compile(r"Compute error|backend is in error state")
_NO_GPU = re.compile(r"failed to initialize (CUDA|ROCm)")
_ERROR = re.compile(r" E |GGML_ASSERT|terminate called|^error\b|CUDA error", re.M)
_LOG_PREFIX = re.compile(r"^[\d.]+ [A-Z] ")


def lost_its_log(output: str, status: int | None) -> bool:
    """Whether the engine gave up, and its reason never reached the log.

    A thread of its own writes the log, and the engine exits without waiting for it. On a busy machine that loses
    the last lines, or all of them. No flag prevents it, so the only way to learn the reason is to run it again.
    """
    return status == 1 and not _ERROR.search(output)


def broken_binary(binary: str, library_dir: str, output: str, status: int | None) -> str | None:
    """Why the engine cannot run at all, whatever the model."""
    if found := _LIBRARY.search(output):
        return (
            f"{binary} could not start: {found[1] or found[2]} was not found (searched {library_dir}). "
            "Put the library there, or run `llm-gateway setup` for a working engine."
        )
    if line := _first_line(_LINKER, output):
        return f"{binary} does not match the libraries it found: {line}. {_REBUILD}"
    if status == -signal.SIGILL:
        return f"{binary} was built for instructions that this processor lacks. {_REBUILD}"
    return None


def failed_start(launch: Launch, output: str, status: int | None, log: Path) -> StartError:
    def say(cause: str, step: str) -> str:
        return f"llama-server could not load {launch.name}: {cause}. {step} Log: {log}"

    if message := broken_binary(launch.binary, launch.library_dir, output, status):
        return UnfitEngineError(f"{message} Log: {log}", message.rstrip("."))
    if line := _first_line(_BAD_FLAG, output):
        return StartError(say(line, "Correct the model's flags in models.toml, or update the engine."))
    if cause := _unfitness(output):
        return UnfitEngineError(say(cause, _replace_engine(launch)), cause)
    if line := _first_line(_TRUNCATED, output):
        step = "Delete it, and download it again with `llm-gateway pull`."
        return StartError(say(f"its file is truncated or damaged ({line})", step))
    if line := _first_line(_MEMORY, output):
        return OutOfMemoryError(say(f"it ran out of memory ({line})", _make_room(launch)))
    # The first error is the cause. The later ones only report that it happened.
    line = _first_line(_ERROR, output)
    kind = SilentStartError if lost_its_log(output, status) else TransientStartError
    return kind(say(f"it {describe_exit(status)}" + (f" ({line})" if line else ""), _DOCTOR))


def crash(launch: Launch, output: str, fate: str, log: Path) -> SupervisorError:
    """Why a sidecar that had loaded is gone."""
    tail = "\n".join(output.splitlines()[-40:])
    if line := _first_line(_MEMORY, tail):
        return OutOfMemoryError(f"llama-server ran out of memory ({line}). {_make_room(launch)} Log: {log}")
    if line := _first_line(_NO_KERNELS, output):  # With no warm-up, the first request is the first to meet this.
        return SupervisorError(f"llama-server has no code for this GPU ({line}). {_replace_engine(launch)} Log: {log}")
    line = _first_line(_ERROR, tail)
    return SupervisorError(f"llama-server {fate}{f' ({line})' if line else ''}. Log: {log}")


def is_poisoned(output: str) -> bool:
    """After one GPU error, Metal fails every request while /health still says that all is well."""
    return bool(_POISONED.search(output))


def gpu_fault(output: str) -> str | None:
    """The engine carries on without its GPU, as often after a suspend, and only its log says so."""
    found = _NO_GPU.search(output)
    return found and f"on CPU: {found[1]} did not start"


def _unfitness(output: str) -> str | None:
    if line := _first_line(_TOO_NEW, output):
        return f"the engine is too old for this model ({line})"
    if line := _first_line(_NO_KERNELS, output):
        return f"the engine has no code for this GPU ({line})"
    return None


def _replace_engine(launch: Launch) -> str:
    return (
        f"Run `llm-gateway setup --model {shlex.quote(launch.name)}`, "
        "which installs an engine that loads it, and makes it the default model."
    )


def _make_room(launch: Launch) -> str:
    smaller = f"choose a smaller model ({', '.join(launch.smaller)}), " if launch.smaller else ""
    return f"Free some GPU memory, {smaller}or lower LOCAL_LLM_CTX_SIZE or LOCAL_LLM_NGL."


def describe_exit(status: int | None) -> str:
    if status == -signal.SIGKILL:
        return "was killed, perhaps by the system for lack of memory"
    if status is not None and status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def _first_line(pattern: re.Pattern[str], output: str) -> str | None:
    line = next(filter(pattern.search, output.splitlines()), None)
    return line and _LOG_PREFIX.sub("", line).strip().rstrip(".")[:300]
