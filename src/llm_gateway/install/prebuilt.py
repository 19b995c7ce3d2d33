"""conda-forge's llama-server, installed without conda."""

import asyncio
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import rattler
from rattler import exceptions
from rattler.install import InstallerReporter

from ..engine import binary
from ..engine.hardware import Gpu
from ..errors import GatewayError
from ..progress import Progress
from .staging import exclusive, need_space, staged

_UNPACKED_RATIO = 5
# No earlier build knows the architecture. This spares a large download that could not work.
# Versions such as 1.0.0 pass too: conda-forge gives them an epoch, which sorts above every build number.
_FIRST_BUILD: dict[str | None, int] = {"gemma4": 8607}
_OLDEST_CUDA_13_CARD = 7.5  # Its drivers still run older cards, but its compiler makes no code for them.


@dataclass(frozen=True)
class Prebuilt:
    prefix: Path
    records: list[rattler.RepoDataRecord]

    @property
    def size(self) -> int:
        return sum(record.size or 0 for record in self.records)

    @property
    def description(self) -> str:
        engine = next(record for record in self.records if record.name.normalized == "llama.cpp")
        return f"conda-forge's llama.cpp {engine.version} ({engine.build})"

    def install(self, progress: Progress, prove: Callable[[binary.Binary], object] = binary.Binary.probe) -> None:
        """The working engine is replaced last, and only by one that passes `prove`."""
        # The package cache outlasts a run that was killed, and is dropped after one that was not.
        cache = self.prefix.with_name(".packages")
        with exclusive(self.prefix.parent), staged(self.prefix) as draft:
            need_space(draft, self.size * _UNPACKED_RATIO)
            installing = rattler.install(
                self.records,
                draft,
                cache_dir=cache,
                alternative_target_prefix=self.prefix,
                show_progress=False,
                reporter=_Reporter(progress, self.size),  # type: ignore[abstract]  # Its hooks are optional.
            )
            try:
                asyncio.run(installing)
            except exceptions.InstallerError as error:
                raise GatewayError(f"The engine could not be installed: {error}. Run the command again.") from error
            try:
                prove(binary.at(draft / "bin" / binary.NAME))
            finally:
                shutil.rmtree(cache, ignore_errors=True)


def plan(prefix: Path, gpu: Gpu | None = None, architecture: str | None = None) -> Prebuilt:
    system = [package.into_generic() for package in rattler.VirtualPackage.detect()]
    if gpu and gpu.cuda_version and not any(package.name.normalized == "__cuda" for package in system):
        # Under WSL2 the driver's library may be on no search path.
        system.append(
            rattler.GenericVirtualPackage(
                rattler.PackageName("__cuda"), rattler.Version(gpu.cuda_version), rattler.BuildString("0")
            )
        )
    try:
        records = asyncio.run(rattler.solve(["conda-forge"], [spec(gpu, architecture)], virtual_packages=system))
        return Prebuilt(prefix, records)
    except exceptions.SolverError as error:
        kind = gpu.kind.upper() if gpu else "CPU"
        raise GatewayError(f"conda-forge has no {kind} engine that suits this machine and this model.") from error
    except exceptions.GatewayError as error:
        raise GatewayError(f"conda-forge is unreachable ({error}). Check the network, and try again.") from error


def spec(gpu: Gpu | None, architecture: str | None) -> str:
    if gpu and gpu.kind == "cuda":
        is_old = gpu.compute_capability and gpu.compute_capability < _OLDEST_CUDA_13_CARD
        flavour = "cuda12*" if is_old else "cuda*"
    else:
        flavour = "*" if sys.platform == "darwin" else "cpu*"  # Every build for Apple silicon has Metal.
    return f"llama.cpp >={_FIRST_BUILD.get(architecture, 0)} {flavour}"


class _Reporter(InstallerReporter):
    def __init__(self, progress: Progress, total: int) -> None:
        self._progress = progress
        self._total = total
        self._downloaded: list[int] = []
        progress.count("downloading the engine", 0, total)

    def on_download_start(self, cache_entry: int) -> int:
        self._downloaded.append(0)
        return len(self._downloaded) - 1

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._downloaded[download_idx] = progress
        self._progress.count("downloading the engine", sum(self._downloaded), self._total)
