"""`condense on` and `off`, and what they do to Claude Code's settings."""

import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as trials
from hypothesis import strategies as st

from llm_gateway import settings
from llm_gateway.claude import prefix
from llm_gateway.errors import GatewayError
from llm_gateway.tasks import condense
from tests.support.claude_code import VARIABLE, ClaudeCode

RULE = "Read(~/.local/state/llm-gateway/outputs/**)"


@pytest.fixture
def file(world):
    world.set(state_dir="")
    (world.home / ".claude").mkdir()
    return world.home / ".claude/settings.json"


def on():
    return condense.turn_on(settings.load())


def off():
    return condense.turn_off(settings.load())


def doctor(world):
    return next(line for line in world.cli("doctor").stdout.splitlines() if " condense:" in line)


def assert_round_trip(file, original):
    file.write_bytes(original)
    on()
    before, now = json.loads(original.strip() or "{}"), json.loads(file.read_bytes())
    assert (now["env"][VARIABLE], RULE in now["permissions"]["allow"]) == (str(prefix.path()), True)
    assert {key: now[key] for key in before.keys() - {"env", "permissions"}}.items() <= before.items()
    off()
    assert file.read_bytes() == original


@pytest.mark.parametrize(
    "original",
    [
        "",
        " \n",
        "{}",
        "{\n}\n",
        '\ufeff{\r\n\t"env" : { },\r\n\t"n": 1.50e0\r\n}\r\n',
        '{"permissions":{"allow":[ ]},"env":{"A":"\\u00e9 é }"}}',
        '{"env": {"A": "1"}, "env": {"B": "2"}}',
        f'{{"env": {{"{VARIABLE}": "\\/my\\/prefix", "Z": ""}}}}',
        f'{{"env": {{"{VARIABLE}": ""}}, "permissions": {{"allow": ["{RULE}"]}}}}',
    ],
)
def test_off_restores_the_settings_to_the_byte(file, original):
    assert_round_trip(file, original.encode())


_WORDS = st.text(max_size=4)
_SECTIONS = {
    "model": _WORDS,
    "env": st.dictionaries(_WORDS, _WORDS, max_size=2),
    "permissions": st.fixed_dictionaries({}, optional=dict.fromkeys(("deny", "allow"), st.lists(_WORDS, max_size=2))),
}


@trials(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.fixed_dictionaries({}, optional=_SECTIONS), st.sampled_from([None, 0, 2, 4, "\t"]), st.booleans())
def test_off_restores_settings_of_any_layout(file, content, indent, is_ascii):
    assert_round_trip(file, json.dumps(content, indent=indent, ensure_ascii=is_ascii).encode())


def test_on_adds_only_the_prefix_and_one_rule_in_the_files_own_layout(file):
    rules = {"deny": ["Bash(rm *)"], "allow": ["Bash(make *)"]}
    file.write_text(json.dumps({"permissions": rules}, indent=4))
    on()
    rules["allow"].append(RULE)
    assert file.read_text() == json.dumps({"permissions": rules, "env": {VARIABLE: str(prefix.path())}}, indent=4)


def test_a_file_that_did_not_exist_is_gone_again(world):
    file = world.home / ".claude/settings.json"
    assert (world.cli("condense", "off").returncode, file.parent.exists()) == (0, False)
    assert "Restart Claude Code" in world.cli("condense", "on").stdout
    assert json.loads(file.read_text())["permissions"]["allow"] == [f"Read(/{world.state}/outputs/**)"]
    assert (world.cli("condense", "off").returncode, file.exists()) == (0, False)


def test_a_linked_file_stays_linked_and_keeps_its_mode(file, world):
    target = world.write("dotfiles/claude.json", '{"model": "x"}')
    target.chmod(0o640)
    file.symlink_to(target)
    assert "other machines" in on()
    assert (VARIABLE in target.read_text(), target.stat().st_mode & 0o777) == (True, 0o640)
    off()
    assert (file.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, '{"model": "x"}', 0o640)


def test_off_keeps_what_was_changed_since(file):
    on()
    content = json.loads(file.read_text())
    content["permissions"]["allow"].append("Bash(ls)")
    file.write_text(json.dumps(content | {"model": "x"}))
    off()
    assert file.read_text() == '{"permissions": {"allow": ["Bash(ls)"]}, "model": "x"}'


def test_off_keeps_a_prefix_that_has_replaced_ours(file):
    on()
    file.write_text(file.read_text().replace(str(prefix.path()), "/newer"))
    off()
    assert json.loads(file.read_text()) == {"env": {VARIABLE: "/newer"}}


def test_on_twice_changes_nothing_also_from_inside_claude_code(file, monkeypatch):
    file.write_text(json.dumps({"env": {VARIABLE: "/mine"}}))
    on()
    before = {path: path.stat().st_mtime_ns for path in file.parent.iterdir()}
    monkeypatch.setenv(VARIABLE, str(prefix.path()))
    on()
    assert {path: path.stat().st_mtime_ns for path in file.parent.iterdir()} == before


@pytest.mark.parametrize(
    "content", [b'{"a": 1,}', b"[]", b"\xff{}", b'{"env": []}', b'{"env": null}', b'{"permissions": {"allow": "x"}}']
)
@pytest.mark.parametrize("turn", [on, off])
def test_malformed_settings_are_never_overwritten(file, content, turn):
    file.write_bytes(content)
    with pytest.raises(GatewayError, match=r"settings\.json.*Correct it"):
        turn()
    assert (file.read_bytes(), os.listdir(file.parent)) == (content, [file.name])


def test_a_folder_whose_path_claude_code_would_split_is_refused(world, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.root / "work - old"))
    with pytest.raises(GatewayError, match="cannot run"):
        on()
    assert not (world.root / "work - old").exists()


@pytest.mark.parametrize("turn", [on, off])
def test_settings_from_another_machine_are_diagnosed_and_mended_with_the_users_prefix_kept(file, world, turn):
    own = shutil.which("echo")
    file.write_text(json.dumps({"env": {VARIABLE: own}}))
    on()
    copied = file.read_text().replace(str(world.home), "/home/elsewhere")
    shutil.rmtree(file.parent)
    file.parent.mkdir()
    file.write_text(copied)
    assert doctor(world).startswith("FAIL")
    turn()
    assert doctor(world).startswith("ok")
    assert ClaudeCode(world, "/bin/bash").hook("exit 1") == (0, "exit 1\n")


def test_doctor_tells_off_from_on_and_from_outdated(file, world):
    assert "condense: off" in doctor(world)
    on()
    assert doctor(world).endswith("condense: on")
    world.set(state_dir=world.state)
    assert doctor(world).startswith("WARN")
    on()
    assert json.loads(file.read_text())["permissions"]["allow"] == [f"Read(/{world.state}/outputs/**)"]


def test_setup_says_first_that_it_will_condense_and_respects_a_later_off(fake):
    output = fake.cli("setup").stdout
    assert (output.index("--no-condense") < output.index("Engine:"), condense.is_on()) == (True, True)
    off()
    assert ("stays off" in fake.cli("setup").stdout, condense.is_on()) == (True, False)


@pytest.mark.parametrize("flag", ["--no-condense", "--no-register"])
def test_setup_can_be_told_to_leave_the_settings_alone(fake, flag):
    assert (fake.cli("setup", flag).returncode, (fake.home / ".claude").exists()) == (0, False)
