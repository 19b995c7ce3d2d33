"""`setup`, with stand-ins for Claude Code's command and for the compiler."""

import json
import os

import psutil
import pytest

from llm_gateway_supervisor.processes import is_alive
from tests.support.world import eventually

CLAUDE = """
import json, pathlib, sys
path = pathlib.Path.home() / ".claude.json"
servers = json.loads(path.read_text())["mcpServers"] if path.exists() else {}
verb, _, _, name, *rest = sys.argv[2:]
if verb == "remove":
    del servers[name]
else:
    assert name not in servers
    command, *args = rest[rest.index("--") + 1 :]
    servers[name] = {"command": command, "args": args, "env": dict(w.split("=") for w in rest if "=" in w)}
path.write_text(json.dumps({"mcpServers": servers}))
"""
CMAKE = """
import os, pathlib, shutil, sys, time
root = pathlib.Path(sys.argv[0]).parents[1]
if sys.argv[1] == "--build":
    print("[1/2] Building", flush=True)
    if (root / "broken").exists():
        sys.exit("a.cpp:1: error: no such type")
    (root / "compiler.pid").write_text(str(os.getpid()))
    while (root / "slow").exists():
        time.sleep(0.05)
    os.makedirs(sys.argv[2] + "/bin", exist_ok=True)
    shutil.copy(root / "llama-server", sys.argv[2] + "/bin")
"""


def registered(world):
    return json.loads((world.home / ".claude.json").read_text())["mcpServers"]["local-llm"]


@pytest.fixture
def build(fake):
    for name, code in {"cmake": CMAKE, "ninja": "", "c++": ""}.items():
        fake.program(name, code)
    (fake.root / "CMakeLists.txt").touch()
    fake.set(server_bin="")
    return "setup", "--build", fake.root, "--no-register"


def test_setup_registers_asks_a_question_and_changes_nothing_the_second_time(fake):
    fake.program("claude", CLAUDE)
    first = fake.cli("setup", "--model", "b")
    assert all(words in first.stdout for words in ("b says done", "tok/s", "mcp__local-llm__ask_local_llm", "roots ="))
    assert os.path.isabs(registered(fake)["command"])
    assert not fake.processes()

    files = [fake.home / ".claude.json", fake.home / ".config/llm-gateway/config.toml"]
    before = [path.stat().st_mtime_ns for path in files]
    assert "already registered" in fake.cli("setup", "--model", "b").stdout
    assert [path.stat().st_mtime_ns for path in files] == before

    fake.set(model="", server_bin="", project_dir="")  # As a window that has none of the terminal's variables.
    assert fake.cli("ask", "x").stdout == "b says done\n"


def test_the_older_tool_is_replaced_only_with_consent_and_keeps_its_settings(fake):
    fake.program("claude", CLAUDE)
    old = {"command": "node", "args": ["index.js"], "env": {"LOCAL_LLM_NGL": "30"}}
    (fake.home / ".claude.json").write_text(json.dumps({"mcpServers": {"local-llm": old}}))
    assert (fake.cli("setup").returncode, registered(fake)) == (1, old)
    assert fake.cli("setup", "--yes").returncode == 0
    assert (registered(fake)["args"][-1], registered(fake)["env"]) == ("serve", old["env"])


def test_without_claude_the_line_and_the_json_are_printed(fake):
    output = fake.cli("setup").stdout
    assert "claude mcp add -s user local-llm -- /" in output
    assert '{"mcpServers": {"local-llm"' in output


def test_a_failed_build_leaves_the_working_engine_in_place(fake, build):
    assert "vendor/native/bin/llama-server" in fake.cli(*build).stdout
    (fake.root / "broken").touch()
    failed = fake.cli(*build)
    assert (failed.returncode, "no such type" in failed.stderr, "build.log" in failed.stderr) == (1, True, True)
    assert fake.cli("ask", "x").stdout == "a says done\n"


def test_a_build_too_old_for_the_model_is_not_installed(fake, build):
    (fake.models / "new.gguf").write_bytes(b"GGUF general.architecture\x08\0\0\0\x06" + bytes(7) + b"future")
    assert "too old for the future architecture" in fake.cli(*build, "--model", "new").stderr
    assert not (fake.project / "vendor/native").exists()


async def test_a_killed_build_takes_its_compiler_along_and_finishes_on_the_next_run(fake, build):
    (fake.root / "slow").touch()
    setup, pid = fake.start(*build), fake.root / "compiler.pid"
    compiler = psutil.Process(int(await eventually(lambda: pid.exists() and pid.read_text())))
    assert "Another setup" in fake.cli(*build).stderr
    setup.kill()
    await eventually(lambda: not is_alive(compiler))
    (fake.root / "slow").unlink()
    assert "a says done" in fake.cli(*build).stdout
