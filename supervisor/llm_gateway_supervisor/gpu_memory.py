"""Finds out before a load that the model will not fit an NVIDIA GPU.

Under WSL2 such a load does not fail: the driver spills into shared memory, and every answer crawls. The driver's
figure decides, since under Windows the engine's own can count what other programs hold as free.
"""

import asyncio
import subprocess
from dataclasses import dataclass

from . import devices, nvidia
from .protocol import Launch

_MEBIBYTE = 2**20
_FIT_MARGIN_MEBIBYTES = 1024  # The engine's default for --fit-target.
_RELEASE_WAITS = (0.1, 1)  # Seconds. The driver frees the previous model a moment after its process has gone.
_LISTING_SECONDS = 30


@dataclass(frozen=True)
class Shortage:
    needs: int
    free: int
    overrated_mebibytes: int
    """How much more than that the engine believes to be free, on its worst card."""

    def __str__(self) -> str:
        return f"needs {self.needs / 1e9:.1f} GB of GPU memory, {self.free / 1e9:.1f} GB free"

    @property
    def fit_flags(self) -> tuple[str, ...]:
        return "--fit-target", str(_FIT_MARGIN_MEBIBYTES + self.overrated_mebibytes)


async def shortage(launch: Launch) -> Shortage | None:
    """None if the model fits, or nothing can be known. Call it when the previous sidecar has gone."""
    if not launch.needs:
        return None
    cards = await asyncio.to_thread(_free_mebibytes)
    # Starting the engine takes a while, so it is asked which cards it uses only where that matters.
    if all(free * _MEBIBYTE >= launch.needs for _, free in cards):
        return None
    listed = await asyncio.to_thread(_devices, launch)
    found = _compare(launch.needs, cards, listed)
    for seconds in _RELEASE_WAITS:
        if found:
            await asyncio.sleep(seconds)
            found = _compare(launch.needs, await asyncio.to_thread(_free_mebibytes), listed)
    return found


def _compare(needs: int, cards: list[tuple[str, int]], listed: list[devices.Device]) -> Shortage | None:
    """The two number their cards differently, so they are paired by name, and cards of one name by free memory."""
    unpaired = sorted(cards, key=lambda card: -card[1])
    free, overrated = [], 0
    # A build with CUDA and Vulkan lists a card under both, and uses the first.
    used = [device for device in listed if device.backend == listed[0].backend]
    for device in sorted(used, key=lambda device: -device.free_mebibytes):
        if card := next((card for card in unpaired if card[0] == device.name), None):
            unpaired.remove(card)
            free.append(card[1] * _MEBIBYTE)
            overrated = max(overrated, device.free_mebibytes - card[1])
    return Shortage(needs, sum(free), overrated) if free and sum(free) < needs else None


def _free_mebibytes() -> list[tuple[str, int]]:
    return [(name, int(free)) for name, free in nvidia.cards("memory.free") if free is not None]


def _devices(launch: Launch) -> list[devices.Device]:
    try:
        listing = subprocess.run(
            [launch.binary, "--list-devices"],
            env=launch.environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_LISTING_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return []  # The load will say what is wrong with it.
    return devices.parse(listing.stdout)
