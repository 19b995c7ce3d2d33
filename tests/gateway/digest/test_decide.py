"""Which output gets which digest."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from llm_gateway import settings
from llm_gateway.claude import showing
from llm_gateway.digest import decide
from llm_gateway.digest.command import understand
from llm_gateway.storage import outputs

CAUSE = "src/pump.c:12:5: error: 'gasket' undeclared"
TOKEN = "ghp_" + "Fake0Key" * 5
COMPILED, UNKNOWN = "cc -c unit{}.c\n", "moved crate {}\n"


@pytest.fixture(autouse=True)
def default_limit(world, monkeypatch):
    monkeypatch.delenv("BASH_MAX_OUTPUT_LENGTH", raising=False)


def log(chars, line=COMPILED, middle=CAUSE):
    half = "".join(map(line.format, range(chars // 10)))[: chars // 2].rpartition("\n")[0]
    return f"{half}\n{middle}\n{half}\n".ljust(chars, "x")[:chars]


def distinct(count):
    return "".join(f"a.c:{n}:1: error: no member named 'field_{n}x' in the struct of this name\n" for n in range(count))


def replace(text, status, command="make", **chosen):
    file, understood = io.BytesIO(text.encode()), understand(command)
    shown = showing.shown(file, status, understood.last_part, showing.limits([(Path(), chosen)]))
    return decide.for_claude(understood, status, file, shown, settings.load().outputs_dir)


@pytest.mark.parametrize(
    ("line", "status", "chars", "is_condensed"),
    [
        (COMPILED, 2, 9_000, True),
        (COMPILED, 0, 9_000, True),
        (COMPILED, 0, 90_000, True),
        (UNKNOWN, 0, 29_000, False),
        (UNKNOWN, 0, 90_000, False),
        (UNKNOWN, 1, 11_012, False),
        (UNKNOWN, 1, 11_013, True),
    ],
)
def test_what_the_output_holds_decides_and_not_the_command(world, line, status, chars, is_condensed):
    for command in ("make", "./deploy"):
        assert (replace(log(chars, line, "half done"), status, command) is not None) == is_condensed
    assert len(list(world.state.glob("outputs/*"))) == 2 * is_condensed


def test_output_of_which_little_is_noise_is_left_alone():
    assert replace(log(6_000, UNKNOWN) + "\n" + log(2_000), 2) is None


@pytest.mark.parametrize(
    "command",
    ["cat build.log", "make | grep -v x", "sh -c 'make | tail -300'", "git -C a --no-pager show", "make -C a -n",
     "make; echo \"$(cat out)\"", "docker exec web cat log", "llm-gateway read x log", "LOCAL_LLM_RAW=1 make",
     "export LOCAL_LLM_RAW='1'; make", "cat log 2>/dev/null"],
)  # fmt: skip
def test_text_that_was_asked_for_keeps_even_its_noise(command):
    assert replace(log(9_000), 0, command) is None


@pytest.mark.parametrize(
    "command",
    ["cat > a.c <<EOF\ngrep x\nEOF\nmake", "sed -i s/a/b/ a.c && make", "make 2>&1 | tee log", "LOCAL_LLM_RAW=0 make",
     "make 'unclosed", "make \udc80\0", "(" * 3000 + "make" + ")" * 3000],
    ids=lambda command: ascii(command[:20]),
)  # fmt: skip
def test_a_command_that_shows_no_text_is_condensed(command):
    assert CAUSE in replace(log(9_000), 0, command)


@pytest.mark.parametrize("command", ["git status --short && make", "cat notes; make", "make | grep . && false"])
def test_any_failure_that_would_be_cut_gets_a_digest_which_keeps_the_start_that_was_asked_for(command):
    text = replace(f" M src/valve.c\n{log(90_000, UNKNOWN)}", 2, command)
    assert CAUSE in text
    assert " M src/valve.c" in text


def test_json_that_would_be_cut_is_saved_whole():
    report = json.dumps([{"error": n} for n in range(9000)], indent=1)
    assert Path(replace(report, 1, "eslint -f json").split()[-2]).read_text() == report


@pytest.mark.parametrize("command", ["make; grep x log", "git diff --exit-code", "make && A=1 test -f out", "[ -f a ]"])
def test_status_1_of_a_search_is_no_failure_so_its_output_is_seen_whole(command):
    assert replace(log(20_000, UNKNOWN), 1, command) is None


@pytest.mark.parametrize("line", [COMPILED, UNKNOWN], ids=["subtracted", "selected"])
def test_the_closing_line_leads_to_the_whole_output(line):
    text = replace(log(50_000, line), 2)
    assert CAUSE in text
    assert text.splitlines()[-1].startswith("[llm-gateway: exit status 2, ")
    assert ("all noise" in text) == (line == COMPILED)
    assert Path(text.split()[-2]).read_text() == log(50_000, line)


def test_a_failure_behind_status_0_is_shown():
    assert CAUSE in replace(log(90_000, UNKNOWN), 0, "make || true")


@pytest.mark.parametrize(
    ("status", "chosen", "most"), [(2, {}, 10_000), (0, {}, 2_000), (2, {"bashOutputMaxChars": 4_000}, 4_000)]
)
def test_a_digest_may_be_as_long_as_what_claude_would_have_got(status, chosen, most):
    assert most * 0.8 < len(replace(distinct(900), status, **chosen)) <= most


def test_claude_codes_setting_says_what_is_seen_whole_and_goes_before_its_variable(monkeypatch):
    monkeypatch.setenv("BASH_MAX_OUTPUT_LENGTH", "4000")
    assert len(replace(log(6_000, UNKNOWN), 1)) <= 4_000
    assert replace(log(60_000, UNKNOWN), 0, bashOutputMaxChars=100_000) is None


def test_a_failure_is_cut_by_characters_and_a_success_by_bytes():
    lines = "".join(f"構築中{n:04}\n" for n in range(1_300))
    assert replace(lines, 1) is None
    assert len(replace(f"{lines}{CAUSE}\n{lines}", 0)) <= 2_000


@pytest.mark.parametrize("line", [COMPILED, UNKNOWN], ids=["subtracted", "selected"])
def test_only_what_claude_would_not_have_seen_is_masked(line):
    seen, unseen = f"a.c:1:1: error: got password='p%40ssw0rd9' and {TOKEN}", f"b.c:1:1: error: refused {TOKEN}x"
    text = replace(f"{seen}\n{log(20_000, line, unseen)}", 2)
    assert seen in text
    assert "refused …" in text


def test_exported_raw_turns_it_off(world):
    world.set(raw=1)
    assert replace(log(50_000), 2) is None


def test_settings_with_a_list_of_commands_still_open():
    settings.save(condense_commands=["scripts/ci"], model="tiny")
    assert settings.load().model == "tiny"


def test_output_that_cannot_be_saved_is_left_alone(world):
    world.state.write_text("in the way")
    assert replace(log(50_000), 2) is None


def test_the_closing_line_tells_of_a_copy_that_is_not_whole(monkeypatch):
    monkeypatch.setattr(outputs, "MAX_BYTES", 20_000)
    assert "The first and last 10 kB of 50 kB: " in replace(log(50_000), 2)


def test_deciding_imports_nothing_heavy():
    script = "import sys, llm_gateway.digest.decide; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not imported & {"click", "asyncio", "pydantic", "llm_gateway.digest.selection"}
