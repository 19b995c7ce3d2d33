import json

import pytest

from llm_gateway import hardware
from llm_gateway.hardware import Gpu
from llm_gateway.install.engines import Machine, preference, wanted

CUDA, METAL = Gpu("cuda", "RTX", 8 << 30), Gpu("metal", "Apple silicon", 8 << 30)
NVIDIA_SMI = """
import sys
print("NVIDIA GeForce RTX 3050, 6144" if sys.argv[1:] else "| Driver Version: 560.94  CUDA Version: 12.6 |")
"""


@pytest.mark.parametrize(
    ("machine", "may_build", "order"),
    [
        (Machine(None, True, True, None), True, ["build cpu", "prebuilt cpu"]),
        (Machine(None, True, True, None), False, ["prebuilt cpu"]),
        (Machine(None, True, False, None), True, ["prebuilt cpu"]),
        (Machine(None, False, True, None), True, ["prebuilt cpu", "build cpu"]),
        (Machine(CUDA, True, True, "nvcc"), True, ["prebuilt gpu", "build gpu", "build cpu", "prebuilt cpu"]),
        (Machine(CUDA, True, True, None), True, ["prebuilt gpu", "build cpu", "prebuilt cpu"]),
        (Machine(METAL, False, True, None), True, ["prebuilt gpu", "build gpu", "prebuilt cpu", "build cpu"]),
    ],
)
def test_the_fastest_engine_comes_first(machine, may_build, order):
    assert preference(machine, may_build=may_build) == order


@pytest.mark.parametrize(("current", "better"), [("own", []), ("build cpu", []), ("prebuilt cpu", ["build cpu"])])
def test_only_the_slow_prebuilt_engine_is_replaced_unasked(current, better):
    assert wanted(["build cpu", "prebuilt cpu"], current) == better


def test_the_driver_is_found_in_wsls_folder(world, monkeypatch):
    world.program("nvidia-smi", NVIDIA_SMI)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(hardware, "_WSL_DRIVER", str(world.bin))
    monkeypatch.setattr("sys.platform", "linux")
    assert hardware.gpu() == Gpu("cuda", "NVIDIA GeForce RTX 3050", 6 << 30, "12.6")


def test_models_says_which_fit_the_gpu(world):
    world.program("nvidia-smi", NVIDIA_SMI)
    rows = json.loads(world.cli("models", "--json").stdout)
    assert {row["name"]: row["fits_gpu"] for row in rows} == {"e2b": True, "e4b": True, "12b": False, "tiny": True}
