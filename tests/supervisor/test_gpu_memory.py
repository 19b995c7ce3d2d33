"""A driver that spills into shared memory never fails a load, so free memory is compared with the need first."""

from dataclasses import replace

import pytest

from llm_gateway.engine import launch
from llm_gateway_supervisor import client
from llm_gateway_supervisor.protocol import Acquire

NEEDS = 5000 * 2**20


@pytest.fixture
def load(fake, monkeypatch):
    """Loads a model that needs 5000 MiB. The driver gives its `readings` in turn, and then keeps to the last."""

    async def load(readings, devices):
        fake.program(
            "nvidia-smi",
            f"calls = open({str(fake.root / 'calls')!r}, 'a')\n"
            f"print({readings!r}[min(calls.tell(), {len(readings) - 1})])\n"
            "calls.write('.'); calls.close()",
        )
        listing = "\n".join(f"  {device} (8192 MiB, {free} MiB free)" for device, free in devices.items())
        monkeypatch.setenv("GGML_FAKE_DEVICES", listing)
        window = fake.window()
        planned = replace(await launch.plan(window.settings, window.model()), needs=NEEDS)
        async with client.lease(window.settings.daemon, Acquire(planned)) as lease:
            (spawn,) = fake.journal("spawn")
            return lease.grant.slowed, " ".join(spawn["arguments"])

    return load


@pytest.mark.parametrize(
    ("readings", "devices", "margin"),
    [
        (["Big, 3000"], {"CUDA0: Big": 2800}, 1024),
        (["Big, 3000"], {"CUDA0: Big": 7000}, 5024),
        (["Big, 3000"], {"CUDA0: Big": 3000, "Vulkan0: Big": 8000}, 1024),
        (["Other, 8000\nBig, 3000"], {"CUDA0: Big": 3000}, 1024),
    ],
    ids=["plain", "the engine sees too much free", "one card under two back ends", "a card that is hidden from it"],
)
async def test_a_model_that_would_spill_is_fitted_from_the_start_and_says_why(load, readings, devices, margin):
    slowed, arguments = await load(readings, devices)
    assert slowed == "partly on CPU (needs 5.2 GB of GPU memory, 3.1 GB free)"
    assert f"--fit-target {margin} " in arguments
    assert "--n-gpu-layers" not in arguments


@pytest.mark.parametrize(
    ("readings", "devices"),
    [
        (["Big, 5000"], {"CUDA0: Big": 4700}),
        (["Big, 900", "Big, 900", "Big, 7000"], {"CUDA0: Big": 900}),
        (["Big, 3000\nBig, 3000"], {"CUDA0: Big": 3000, "CUDA1: Big": 3000}),
        (["Big, 3000"], {}),
        (["Big, [N/A]"], {"CUDA0: Big": 100}),
        (["Failed to initialize NVML"], {}),
    ],
    ids=["room", "freed a moment later", "two cards", "an engine for the CPU", "unified memory", "a broken driver"],
)
async def test_a_model_is_loaded_whole_unless_it_is_known_not_to_fit(load, readings, devices):
    slowed, arguments = await load(readings, devices)
    assert (slowed, "--n-gpu-layers" in arguments) == (None, True)


async def test_layers_that_the_user_chose_are_kept_and_the_shortage_is_told(fake, load):
    fake.set(ngl=99)
    slowed, arguments = await load(["Big, 3000"], {"CUDA0: Big": 3000})
    assert (slowed.startswith("short of memory (needs 5.2 GB"), "--n-gpu-layers 99" in arguments) == (True, True)
