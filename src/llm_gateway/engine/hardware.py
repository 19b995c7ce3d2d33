"""What this machine can run a model on."""

import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from llm_gateway_supervisor import nvidia

_METAL_SHARE = 2 / 3  # Of a Mac's memory, which is about what Metal may use.


@dataclass(frozen=True)
class Gpu:
    kind: Literal["cuda", "metal"]
    name: str
    memory: int | None
    cuda_version: str | None = None
    compute_capability: float | None = None
    """The oldest card's."""


def gpu() -> Gpu | None:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return Gpu("metal", "Apple silicon", int(memory() * _METAL_SHARE))
    if not (cards := nvidia.cards("memory.total")):
        return None
    total = int(sum(size or 0 for _, size in cards)) * 2**20
    version = re.search(r"CUDA (?:UMD )?Version: *([\d.]+)", nvidia.smi())
    capability = min((each for _, each in nvidia.cards("compute_cap") if each), default=None)
    return Gpu("cuda", cards[0][0], total or None, version[1] if version else None, capability)


def memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def has_avx2() -> bool:
    if sys.platform == "darwin":
        return platform.machine() == "x86_64"  # Every Intel Mac that runs a current macOS.
    else:
        return bool(re.search(r"\bavx2\b", Path("/proc/cpuinfo").read_text()))


def compiler() -> str | None:
    # Without the developer tools, macOS has stubs in /usr/bin that only offer to install them.
    if sys.platform == "darwin" and subprocess.run(["xcode-select", "-p"], capture_output=True).returncode:
        return None
    return next(filter(None, map(shutil.which, (os.environ.get("CXX") or "c++", "g++", "clang++"))), None)


def cuda_compiler() -> str | None:
    return shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")
