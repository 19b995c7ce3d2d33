"""Each fault, planted on a real installation, is named with its fix."""

import json
import socket

import pytest

from tests.support.world import text_of


def findings(world):
    result = world.cli("doctor", "--json")
    failed = {each["name"]: each["detail"] for each in json.loads(result.stdout)["checks"] if each["status"] == "fail"}
    assert result.returncode == bool(failed)
    return failed


def rewrite_model(world, change):
    path = world.models / "small.gguf"
    data = path.read_bytes()
    path.unlink()
    path.write_bytes(change(data))


def lose_a_library(world):
    engine = world.window().settings.server_bin
    (world.bin / "lonely").write_bytes(engine.read_bytes())
    (world.bin / "lonely").chmod(0o755)
    world.set(server_bin=world.bin / "lonely")


def register_a_lost_command(world):
    entry = {"command": "/gone/llm-gateway", "args": ["serve"]}
    (world.home / ".claude.json").write_text(json.dumps({"mcpServers": {"local-llm": entry}}))


FAULTS = {
    "is missing": ("engine", lambda world: world.set(server_bin=world.root / "gone")),
    "was not found (searched": ("engine", lose_a_library),
    "too old for the zlama": ("engine", lambda world: rewrite_model(world, lambda d: d.replace(b"llama", b"zlama", 1))),
    "pull e4b": ("model", lambda world: world.set(model="e4b")),
    "truncated": ("model", lambda world: rewrite_model(world, lambda data: data[:-5000])),
    "not a GGUF": ("model", lambda world: rewrite_model(world, lambda data: b"<html>")),
    "cannot use it": ("gpu", lambda world: world.program("nvidia-smi", "print('RTX 4060, 8188')")),
    "claude mcp add": ("registration", lambda world: world.program("claude", "")),
    "is gone": ("registration", register_a_lost_command),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_doctor_names_the_fault_and_a_command(real, cause):
    check, plant = FAULTS[cause]
    plant(real)
    detail = findings(real)[check]
    assert cause in detail
    assert "`" in detail


def test_doctor_names_a_taken_port_and_a_malformed_setting(real):
    with socket.create_server(("127.0.0.1", real.port)):
        assert "is held by" in findings(real)["port"]
    real.set(ngl="all")
    assert "LOCAL_LLM_NGL" in findings(real)["settings"]


async def test_a_sound_installation_passes_both_interfaces_and_loads_nothing(real):
    assert not findings(real).keys() - {"gpu"}  # The tests' engine is a CPU build, whatever this machine has.
    async with real.mcp() as client:
        report = text_of(await client.call_tool("local_llm_health"))
    assert report in real.cli("doctor").stdout
    assert not real.processes()
