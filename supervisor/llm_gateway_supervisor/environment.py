"""The variables that the daemon and the sidecar may see. Keys, proxies and LLAMA_ARG_* stay behind."""

import os
import sys

from . import nvidia
from .ticks import TICK_VARIABLE

# DYLD_LIBRARY_PATH would outrank even full paths, and hand Apple's frameworks a package's own libiconv.
LIBRARY_PATH = "DYLD_FALLBACK_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"
_DISPLACED_DEFAULT = "/usr/local/lib:/usr/lib" if sys.platform == "darwin" else ""

_NAMES = {"HOME", "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "DYLD_LIBRARY_PATH", LIBRARY_PATH}
_GPU_PREFIXES = ("CUDA_", "GGML_", "HIP_", "HSA_", "ROCR_", "ROCM_", "VK_", "ONEAPI_", "SYCL_", "ZES_")
_PYTHON_NAMES = {"PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", TICK_VARIABLE}


def _allowed(names: set[str]) -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k in names or k.startswith(_GPU_PREFIXES)}


def for_daemon() -> dict[str, str]:
    return _allowed(_NAMES | _PYTHON_NAMES)


def for_engine(library_dir: str) -> dict[str, str]:
    variables = _allowed(_NAMES)
    # A binary that was moved has a dead RUNPATH. An empty entry would mean the current folder.
    folders = [library_dir, *variables.get(LIBRARY_PATH, _DISPLACED_DEFAULT).split(os.pathsep)]
    if os.path.isdir(nvidia.WSL_DRIVER):  # WSL2 tells the linker of it only where ldconfig is in use.
        folders.append(nvidia.WSL_DRIVER)
    variables[LIBRARY_PATH] = os.pathsep.join(filter(None, folders))
    # Newer engines read llama.cpp/config.ini below this folder, and nothing can exist below a device.
    variables["XDG_CONFIG_HOME"] = os.devnull
    # A thread spins while it waits for the others. If a build has taken the core of one of those, the default of
    # 300,000 turns wastes most of the time that is left. Fewer than this would slow an idle machine.
    variables["GOMP_SPINCOUNT"] = "1000"
    return variables
