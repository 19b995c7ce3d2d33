"""Claude Code's rules apply wherever it would find them."""

import getpass
import json
import plistlib
import subprocess
import sys

import pytest

from llm_gateway.claude import policy, showing, sources
from llm_gateway.errors import FileRefusedError, GatewayError
from llm_gateway.files import discover
from llm_gateway.files.guard import Guard

DENY = {"permissions": {"deny": ["Read(*.csv)"]}}
INHERIT = {"wslInheritsWindowsSettings": True}


@pytest.fixture(autouse=True)
def machine(world, monkeypatch):
    monkeypatch.setattr(policy, "MANAGED_DIRS", [])
    monkeypatch.setattr(policy, "MANAGED_PREFERENCES", world.work / "preferences")
    monkeypatch.setattr(policy, "WINDOWS", world.work / "c")


@pytest.fixture
def worktree(world):
    """Beside the main checkout, work/main."""
    world.write("main/data/a.csv", "x")
    author = "-c", "user.name=test", "-c", "user.email=test@example.com"
    for words in ["init"], ["add", "."], [*author, "commit", "-m", "start"], ["worktree", "add", "../tree"]:
        subprocess.run(["git", *words], cwd=world.work / "main", check=True, capture_output=True)
    return world.work / "tree"


def is_denied(project, name="a.csv"):
    try:
        Guard(project, (project,), (project,)).readable(project / name)
    except FileRefusedError:
        return True
    return False


@pytest.mark.parametrize("rule", ["Read(a.csv)", "Read(./data/**)", "Read(/data/a.csv)"])
def test_a_worktree_obeys_the_main_checkouts_local_settings(world, worktree, rule):
    world.write("main/.claude/settings.local.json", json.dumps({"permissions": {"deny": [rule]}}))
    assert is_denied(worktree, "data/a.csv")
    assert is_denied(worktree / "data")
    assert not is_denied(worktree, "b.csv")


def test_a_worktree_has_project_settings_of_its_own(world, worktree):
    world.write("main/.claude/settings.json", json.dumps(DENY))
    assert not is_denied(worktree)


def test_a_worktree_skips_what_its_repository_excludes(world, worktree):
    world.write("main/.git/info/exclude", "*.csv\n")
    assert discover.discover(["data"], Guard(worktree))[0] == []


@pytest.mark.parametrize("form", [plistlib.FMT_XML, plistlib.FMT_BINARY])
@pytest.mark.parametrize("folder", [".", getpass.getuser()], ids=["device", "user"])
def test_a_macos_profile_counts(world, folder, form):
    world.write(f"preferences/{folder}/com.anthropic.claudecode.plist", plistlib.dumps(DENY, fmt=form))
    assert is_denied(world.work)


def test_a_damaged_profile_is_an_error(world):
    world.write("preferences/com.anthropic.claudecode.plist", plistlib.dumps(DENY)[:-30])
    with pytest.raises(GatewayError, match="plist cannot be parsed"):
        is_denied(world.work)


@pytest.mark.parametrize(
    ("file", "registry", "applies"),
    [
        (DENY, {}, False),
        (DENY | INHERIT, {}, True),
        (DENY, {"HKLM": INHERIT}, True),
        ({}, {"HKLM": DENY}, False),
        ({}, {"HKLM": DENY | INHERIT}, True),
        ({}, {"HKCU": DENY | INHERIT}, False),
        (INHERIT, {"HKCU": DENY | INHERIT}, True),
    ],
)
def test_windows_policy_counts_under_wsl_where_it_is_inherited(world, file, registry, applies):
    world.write("c/Program Files/ClaudeCode/managed-settings.json", json.dumps(file))
    answer = "print(f'\\r\\n{sys.argv[2]}\\r\\n    Settings    REG_SZ    {json.dumps(value)}\\r\\n')"
    world.program("reg", f"import json, sys\nvalue = {registry}.get(sys.argv[2][:4]) or sys.exit(1)\n{answer}")
    (world.bin / "reg").replace(world.write("c/Windows/System32/reg.exe", ""))
    assert is_denied(world.work) == applies


def test_settings_given_on_claude_codes_command_line_apply(world, monkeypatch):
    world.write("deny.json", json.dumps(DENY))
    for words in (["--settings", "deny.json"], [f"--settings={json.dumps(DENY)}"]):
        command = [sys.executable, "-c", "print(flush=True); input()", *words]
        with subprocess.Popen(command, cwd=world.work, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as claude:
            claude.stdout.readline()
            monkeypatch.setenv("CLAUDE_PID", str(claude.pid))
            assert is_denied(world.work)
            claude.communicate(b"\n")


def test_the_nearest_setting_of_the_output_size_counts(world):
    for folder, size in ((world.home, 9_000), (world.work, 200_000)):
        (folder / ".claude").mkdir(exist_ok=True)
        (folder / ".claude/settings.json").write_text(json.dumps({"bashOutputMaxChars": size}))
    assert showing.limits(sources.load([world.work])).inline == 128_000
    assert showing.limits(sources.load([world.project])).inline == 9_000


@pytest.mark.parametrize("block", [sources.BLOCKS_READS, sources.BLOCKS_WRITES])
def test_a_block_outside_the_working_directories_holds_for_our_own_roots_and_the_terminal(world, block):
    permissions = {block: True, "additionalDirectories": ["../added"]}
    world.write("app/.claude/settings.json", json.dumps({"permissions": permissions}))
    app = world.work / "app"
    for guard in (Guard(app, (world.work,), (app,)), Guard(app, projects=(app,))):
        use = guard.output if block == sources.BLOCKS_WRITES else lambda name, g=guard: g.readable(g.locate(name))
        assert use("a.txt") and use("../added/a.txt")  # noqa: PT018
        with pytest.raises(FileRefusedError, match=block):
            use("../other/a.txt")
