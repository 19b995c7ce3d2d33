"""Finds llama-server, and learns which flags it takes."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from llm_gateway_supervisor import diagnosis, environment

from ..errors import GatewayError
from ..settings import Settings

NAME = "llama-server"
_WORD = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
_RUN_SECONDS = 120  # A CUDA or Metal build can compile its kernels on its first run.


@dataclass(frozen=True)
class Binary:
    path: Path
    library_dir: Path

    def run(self, *arguments: str, seconds: float = _RUN_SECONDS) -> subprocess.CompletedProcess[str]:
        """Run it to its end, in the environment that a sidecar gets. Raises if it cannot run at all."""
        try:
            result = subprocess.run(
                [self.path, *arguments],
                env=environment.for_engine(str(self.library_dir)),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                timeout=seconds,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GatewayError(f"{self.path} cannot be run: {error}. Run `llm-gateway setup`.") from error
        if fault := diagnosis.broken_binary(str(self.path), str(self.library_dir), result.stdout, result.returncode):
            raise GatewayError(fault)
        return result

    def probe(self) -> frozenset[str]:
        """The flags in its `--help`. Builds differ, and version numbers don't tell."""
        result = self.run("--help")
        words = frozenset(_WORD.findall(result.stdout))
        if result.returncode or "--port" not in words:
            last = result.stdout.strip().rpartition("\n")[2][:200]
            raise GatewayError(
                f"{self.path} is not a working llama-server: with --help it "
                f"{diagnosis.describe_exit(result.returncode)} ({last or 'no output'}). Run `llm-gateway setup`."
            )
        return words


def native_dir(settings: Settings) -> Path:
    return settings.vendor_dir / "native"


def prebuilt_dir(settings: Settings) -> Path:
    return settings.vendor_dir / "conda"


def at(path: Path) -> Binary:
    """An engine whose libraries are beside it, or in `../lib` as a package installs them."""
    real = path.resolve()
    beside = any(name.startswith(("libllama", "libggml")) for name in os.listdir(real.parent))
    packaged = real.parent.parent / "lib"
    return Binary(path, packaged if not beside and any(packaged.glob("libllama*")) else real.parent)


def find(settings: Settings) -> Binary:
    path = settings.server_bin or _search(settings)
    if not path.is_file():
        raise GatewayError(
            f"LOCAL_LLM_SERVER_BIN names {path}, which is {'a folder' if path.is_dir() else 'missing'}. "
            f"Point it at {NAME}, or unset it (and `server_bin` in config.toml) and run `llm-gateway setup`."
        )
    if not os.access(path, os.X_OK):
        raise GatewayError(f"{path} is not executable. Run `chmod +x {path}`.")
    if path == settings.project_dir / "bin" / NAME and not path.is_symlink() and _old_build(settings).is_dir():
        return Binary(path, _old_build(settings))
    return at(path)


def _old_build(settings: Settings) -> Path:
    return settings.vendor_dir / "llama.cpp/build/bin"


def _search(settings: Settings) -> Path:
    folders = (
        native_dir(settings) / "bin",
        prebuilt_dir(settings) / "bin",
        settings.project_dir / "bin",
        _old_build(settings),
    )
    for folder in folders:
        if (folder / NAME).is_file():
            return folder / NAME
    if on_path := shutil.which(NAME):
        return Path(on_path).absolute()
    raise GatewayError(
        f"No {NAME} was found, in {settings.vendor_dir}, {settings.project_dir / 'bin'} or on PATH. "
        "Run `llm-gateway setup`."
    )
