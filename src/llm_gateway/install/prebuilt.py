"""conda-forge's llama-server, installed without conda."""

import asyncio
import shutil
from dataclasses import dataclass
from pathlib import Path

import rattler
from rattler import exceptions
from rattler.install import InstallerReporter

from .. import binary
from ..errors import GatewayError
from ..progress import Progress
from .staging import exclusive, need_space, staged

_UNPACKED_RATIO = 5


@dataclass(frozen=True)
class Prebuilt:
    records: list[rattler.RepoDataRecord]

    @property
    def size(self) -> int:
        return sum(record.size or 0 for record in self.records)

    @property
    def build(self) -> str:
        return next(f"llama.cpp b{r.version} {r.build}" for r in self.records if r.name.normalized == "llama.cpp")

    def install(self, prefix: Path, progress: Progress) -> None:
        # The package cache outlasts a run that was killed, and is dropped after one that was not.
        with exclusive(prefix.parent), staged(prefix) as draft:
            need_space(draft, self.size * _UNPACKED_RATIO)
            cache = prefix.with_name(".packages")
            try:
                asyncio.run(
                    rattler.install(
                        self.records,
                        draft,
                        cache_dir=cache,
                        alternative_target_prefix=prefix,
                        show_progress=False,
                        reporter=_Reporter(progress, self.size),  # type: ignore[abstract]  # Its hooks are optional.
                    )
                )
            except exceptions.InstallerError as error:
                raise GatewayError(f"The engine could not be installed: {error}. Run the command again.") from error
            binary.at(draft / "bin" / binary.NAME).probe()
            shutil.rmtree(cache)


def plan(build: str = "cpu*") -> Prebuilt:
    try:
        spec = f"llama.cpp * {build}"
        return Prebuilt(
            asyncio.run(rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()))
        )
    except exceptions.SolverError as error:
        raise GatewayError(
            f"conda-forge has no llama.cpp for this machine. Run `llm-gateway setup --build`. {error}"
        ) from error
    except exceptions.GatewayError as error:
        raise GatewayError(f"conda-forge is unreachable ({error}). Check the network, and try again.") from error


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
