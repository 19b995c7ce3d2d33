import json

import pytest
import rattler

from llm_gateway.engine import hardware
from llm_gateway.engine.hardware import Gpu
from llm_gateway.install import prebuilt
from llm_gateway.install.engines import Machine, preference, wanted
from llm_gateway_supervisor import nvidia

CUDA, METAL = Gpu("cuda", "RTX", 8 << 30), Gpu("metal", "Apple silicon", 8 << 30)
NVIDIA_SMI = """
import sys
if "compute_cap" in str(sys.argv):
    print("NVIDIA GeForce RTX 3050, 8.6")
else:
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
    monkeypatch.setattr(nvidia, "WSL_DRIVER", str(world.bin))
    monkeypatch.setattr("sys.platform", "linux")
    assert hardware.gpu() == Gpu("cuda", "NVIDIA GeForce RTX 3050", 6 << 30, "12.6", 8.6)


@pytest.mark.parametrize(
    ("capabilities", "builds"),
    [
        ("print('Old, 6.1')", ["cuda129"]),
        ("print('New, 8.9'); print('Old, 7.0')", ["cuda129"]),
        ("print('New, 7.5')", ["cuda129", "cuda130"]),
        ("print('New, 12.0')", ["cuda129", "cuda130"]),
        ("sys.exit('not a valid field to query')", ["cuda129", "cuda130"]),
    ],
)
def test_a_card_that_cuda_13_has_dropped_gets_a_cuda_12_build(world, monkeypatch, capabilities, builds):
    monkeypatch.setattr("sys.platform", "linux")
    world.program("nvidia-smi", NVIDIA_SMI.replace('print("NVIDIA GeForce RTX 3050, 8.6")', capabilities))
    spec = prebuilt.spec(hardware.gpu(), "gemma4")
    assert [build for build in ("cpu_mkl", "cuda129", "cuda130") if allows(spec, "9000", build)] == builds


def test_releases_numbered_anew_count_as_later_than_every_build():
    spec = prebuilt.spec(CUDA, "gemma4")
    assert [allows(spec, version, "cuda129") for version in ("8000", "10333", "1!1.0.0")] == [False, True, True]


def allows(spec, version, build):
    record = rattler.PackageRecord("llama.cpp", version, rattler.BuildString(f"{build}_h0_0"), 0, "linux-64")
    return rattler.MatchSpec(spec).matches(record)


def test_models_says_which_fit_the_gpu(world):
    world.program("nvidia-smi", NVIDIA_SMI)
    rows = json.loads(world.cli("models", "--json").stdout)
    assert {row["name"]: row["fits_gpu"] for row in rows} == {"e2b": True, "e4b": True, "12b": False, "tiny": True}
