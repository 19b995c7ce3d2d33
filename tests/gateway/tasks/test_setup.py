"""`setup`, with stand-ins for Claude Code's command and for the compiler."""

import json
import os
import re
import sys

import psutil
import pytest

from llm_gateway.models import gguf_file
from llm_gateway_supervisor.processes import is_alive
from tests.support.world import eventually

CLAUDE = """
import json, os, pathlib, sys
path = pathlib.Path.home() / ".claude.json"
servers = json.loads(path.read_text())["mcpServers"] if path.exists() else {}
verb, _, _, name, *rest = sys.argv[2:]
fault = pathlib.Path.home() / f"at-{verb}"
if fault.exists():
    exec(fault.read_text())
if verb == "remove":
    del servers[name]
elif verb == "add-json":
    servers[name] = json.loads(rest[0])
else:
    assert name not in servers
    command, *args = rest[rest.index("--") + 1 :]
    servers[name] = {"command": command, "args": args, "env": dict(w.split("=") for w in rest if "=" in w)}
path.write_text(json.dumps({"mcpServers": servers}))
"""
FAIL, KILL = "sys.exit(f'cannot do {sys.argv}')", "os.kill(os.getppid(), 9); sys.exit()"
SECRET = "-".join(["not", "a", "real", "key"])
OLD = {"command": "node", "args": ["index.js"], "env": {"LOCAL_LLM_NGL": "30", "MY_SERVER_KEY": SECRET}}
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


@pytest.fixture
def older_tool(fake):
    (fake.home / ".claude.json").write_text(json.dumps({"mcpServers": {"local-llm": OLD}}))


def assert_replaced(fake):
    result = fake.cli("setup", "--yes")
    assert (result.returncode, registered(fake)["args"][-1], registered(fake)["env"]) == (0, "serve", OLD["env"])
    assert SECRET not in result.stdout + result.stderr
    assert not any(SECRET in path.read_text() for path in (fake.home / ".config/llm-gateway").iterdir())


@pytest.mark.usefixtures("older_tool")
def test_the_older_tool_is_replaced_only_with_consent_and_keeps_its_variables(fake):
    fake.program("claude", CLAUDE)
    assert (fake.cli("setup").returncode, registered(fake)) == (1, OLD)
    assert_replaced(fake)


@pytest.mark.usefixtures("older_tool")
@pytest.mark.parametrize(
    ("faults", "still_registered"),
    [({"remove": FAIL}, True), ({"add": FAIL}, True), ({"add": FAIL, "add-json": FAIL}, False), ({"add": KILL}, False)],
    ids=["remove fails", "add fails", "restoring fails too", "killed in between"],
)
def test_a_replacement_that_breaks_off_loses_and_shows_no_variable(fake, faults, still_registered):
    fake.program("claude", CLAUDE)
    for verb, code in faults.items():
        (fake.home / f"at-{verb}").write_text(code)
    result = fake.cli("setup", "--yes")
    assert (result.returncode != 0, SECRET in result.stdout + result.stderr) == (True, False)
    copy = fake.home / ".config/llm-gateway/replaced-registration.json"
    if still_registered:
        assert (registered(fake), copy.exists()) == (OLD, False)
    else:
        assert copy.stat().st_mode & 0o077 == 0
    for verb in faults:
        (fake.home / f"at-{verb}").unlink()
    assert_replaced(fake)


@pytest.mark.usefixtures("older_tool")
def test_without_claude_an_earlier_registration_stays_and_its_values_are_not_shown(fake):
    output = fake.cli("setup", "--yes").stdout
    assert ("left as it is" in output, SECRET in output, registered(fake)) == (True, False, OLD)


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
    (fake.models / "new.gguf").write_bytes(gguf_file.stub("future"))
    assert "too old for the future architecture" in fake.cli(*build, "--model", "new").stderr
    assert not (fake.project / "vendor/native").exists()


def test_an_engine_too_old_for_the_models_file_is_replaced_only_by_one_that_loads_it(fake, build):
    fake.cli(*build)
    source, installed = fake.root / "llama-server", fake.project / "vendor/native/bin/llama-server"
    fake.fake_model("later", release=2)
    advice = fake.cli("ask", "x", "--model", "later").stderr
    assert re.search("too old for this model.*missing tensor.*`llm-gateway setup --model later`", advice)

    before = installed.stat()
    assert "too old for this model" in fake.cli(*build, "--model", "later").stderr
    assert installed.stat().st_ino == before.st_ino

    source.write_text(source.read_text().replace("RELEASE = 1", "RELEASE = 2"))
    # As an earlier download would have left it, so that the plain command needs no network.
    (fake.project / "vendor/.build/source/release/vendor/llama.cpp").mkdir(parents=True)
    only_builds = "from llm_gateway.install import engines; engines.preference = lambda *a, **k: ['build cpu']"
    command = [sys.executable, "-c", f"{only_builds}; import runpy; runpy.run_module('llm_gateway', {{}}, '__main__')"]
    output = fake.start("setup", "--model", "later", "--no-register", command=command).communicate()[0]
    assert re.search("(?s)missing tensor.*Looking for another engine.*later says done", output)


def test_a_damaged_model_is_not_blamed_on_the_engine(fake, build):
    fake.cli(*build)
    fake.fake_model("a", die="0.1 E tensor 'output.weight' data is not within the file bounds")
    result = fake.cli("setup", "--no-register")
    assert ("truncated or damaged" in result.stderr, "To install" in result.stdout) == (True, False)


async def test_a_killed_build_takes_its_compiler_along_and_finishes_on_the_next_run(fake, build):
    (fake.root / "slow").touch()
    setup, pid = fake.start(*build), fake.root / "compiler.pid"
    compiler = psutil.Process(int(await eventually(lambda: pid.exists() and pid.read_text())))
    assert "Another setup" in fake.cli(*build).stderr
    setup.kill()
    await eventually(lambda: not is_alive(compiler))
    (fake.root / "slow").unlink()
    assert "a says done" in fake.cli(*build).stdout
