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

_WSL_DRIVER = "/usr/lib/wsl/lib"  # Often not on PATH.
_METAL_SHARE = 2 / 3  # Of a Mac's memory, which is about what Metal may use.


@dataclass(frozen=True)
class Gpu:
    kind: Literal["cuda", "metal"]
    name: str
    memory: int | None
    cuda_version: str | None = None


def gpu() -> Gpu | None:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return Gpu("metal", "Apple silicon", int(memory() * _METAL_SHARE))
    listing = _nvidia_smi("--query-gpu=name,memory.total", "--format=csv,noheader,nounits")
    cards = [line.rpartition(",") for line in listing.splitlines() if "," in line]
    if not cards:
        return None
    mebibytes = sum(int(size) for _, _, size in cards if size.strip().isdigit())
    version = re.search(r"CUDA (?:UMD )?Version: *([\d.]+)", _nvidia_smi())
    return Gpu("cuda", cards[0][0].strip(), mebibytes * 2**20 or None, version[1] if version else None)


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
    return _which("nvcc", "/usr/local/cuda/bin")


def _nvidia_smi(*arguments: str) -> str:
    if not (program := _which("nvidia-smi", _WSL_DRIVER)):
        return ""
    try:
        return subprocess.run([program, *arguments], capture_output=True, text=True, timeout=20, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def _which(program: str, usual_folder: str) -> str | None:
    return shutil.which(program) or shutil.which(program, path=usual_folder)
