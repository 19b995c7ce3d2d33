"""Which of Claude's commands get a digest."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from llm_gateway import settings
from llm_gateway.evidence import digest
from llm_gateway.storage import outputs
from llm_gateway.tasks.digesting import replacement

CAUSE = "src/pump.c:12:5: error: 'gasket' undeclared"


@pytest.fixture(autouse=True)
def default_limit(world, monkeypatch):
    monkeypatch.delenv("BASH_MAX_OUTPUT_LENGTH", raising=False)


def log(chars):
    half = "".join(f"Compiling unit {number}\n" for number in range(chars // 16))[: chars // 2]
    return f"{half}\n{CAUSE}\n{half}"[:chars]


def replace(command, status, text):
    return replacement(command, status, io.BytesIO(text.encode()), settings.load())


@pytest.fixture
def greedy(monkeypatch):
    """A digest that fills all the room that it is given."""
    monkeypatch.setattr(digest, "digest", lambda _, failed, max_chars: digest.Digest("x" * max_chars, 900, 9))


@pytest.mark.parametrize(
    ("command", "status", "chars", "is_condensed"),
    [
        ("make", 2, 3_000, False),
        ("make", 2, 9_000, True),
        ("make", 0, 9_000, True),
        ("./deploy", 1, 10_000, False),
        ("./deploy", 1, 10_001, True),
        ("./deploy", 0, 90_000, False),
        ("./deploy 'unclosed", 2, 20_000, True),
        ("make && cat out", 1, 90_000, False),
        ("LOCAL_LLM_RAW=1 make", 2, 90_000, False),
    ],
)
def test_builds_and_cut_failures_are_condensed_and_nothing_else(world, command, status, chars, is_condensed):
    assert (replace(command, status, log(chars)) is not None) == is_condensed
    assert len(list(world.state.glob("outputs/*"))) == is_condensed


def test_the_closing_line_leads_to_the_whole_output():
    text = replace("make", 2, log(50_000))
    assert CAUSE in text
    assert text.splitlines()[-1].startswith("[llm-gateway: exit status 2, ")
    assert Path(text.split()[-2]).read_text() == log(50_000)


@pytest.mark.parametrize("command", ["make || true", "make 2>&1 | tee log", "make; echo done"])
@pytest.mark.parametrize("chars", [20_000, 90_000])
def test_a_failure_behind_status_0_is_shown(command, chars):
    assert CAUSE in replace(command, 0, log(chars))


@pytest.mark.usefixtures("greedy")
@pytest.mark.parametrize(
    ("command", "status", "chars", "most"),
    [("make", 0, 30_000, 5_000), ("make", 0, 30_001, 2_000), ("make", 1, 90_000, 5_000),
     ("make && test -f out", 1, 90_000, 2_000)],
)  # fmt: skip
def test_a_digest_is_no_longer_than_what_claude_would_have_got(command, status, chars, most):
    assert most - 50 < len(replace(command, status, log(chars))) <= most


@pytest.mark.usefixtures("greedy")
def test_a_digest_that_saves_little_is_dropped(world):
    assert replace("make", 2, log(6_000)) is None
    assert not world.state.exists()


@pytest.mark.usefixtures("greedy")
def test_a_failure_is_cut_by_characters_and_a_success_by_bytes():
    assert replace("./deploy", 1, "構築中\n" * 2_400) is None
    assert len(replace("make", 0, "構築中\n" * 3_100)) <= 2_000


@pytest.mark.usefixtures("greedy")
def test_a_lower_limit_in_claude_code_is_kept(monkeypatch):
    monkeypatch.setenv("BASH_MAX_OUTPUT_LENGTH", "4000")
    assert len(replace("./deploy", 1, log(6_000))) <= 4_000


@pytest.mark.parametrize("text", [json.dumps([{"error": 1}] * 9000, indent=1), '{"level": "error"}\n' * 9000], ids=len)
def test_json_is_left_alone(text):
    assert replace("npm run lint", 1, text) is None


@pytest.mark.parametrize("line", ["[INFO] Building [core]", "[1/9] cc [a]", "[ 10%] Built [a]"])
def test_a_log_in_brackets_is_not_taken_for_json(line):
    assert replace("make", 1, f"{line}\n" * 2000)


def test_a_digest_is_not_condensed_again():
    assert replace("make test", 2, f"{log(8_000)}\n{replace('make', 2, log(50_000))}"[-9_000:]) is None


def test_exported_raw_turns_it_off(world):
    world.set(raw=1)
    assert replace("make", 2, log(50_000)) is None


def test_users_extend_the_list_in_the_file_or_by_a_variable(world):
    settings.save(condense_commands=["scripts/ci", "just verify"])
    assert replace("just verify", 0, log(20_000))
    world.set(condense_commands="bake all, fry")
    assert replace("fry -v", 0, log(20_000))
    assert replace("just verify", 0, log(20_000)) is None


def test_output_that_cannot_be_saved_is_left_alone(world):
    world.state.write_text("in the way")
    assert replace("make", 2, log(50_000)) is None


def test_the_closing_line_tells_of_a_copy_that_is_not_whole(monkeypatch):
    monkeypatch.setattr(outputs, "MAX_BYTES", 20_000)
    assert "The first and last 10 kB of 50 kB: " in replace("make", 2, log(50_000))


def test_deciding_imports_nothing_heavy():
    script = "import sys, llm_gateway.tasks.digesting; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not imported & {"click", "asyncio", "pydantic", "llm_gateway.evidence"}
