import json
import os
import pty
import socket
import subprocess

import pytest

from llm_gateway.inference.dispatch import MAX_PROMPT_BYTES
from tests.support.world import eventually


def test_the_answer_goes_to_stdout_and_the_footer_to_stderr(fake):
    result = fake.cli("ask", "-", input="hello")
    assert (result.returncode, result.stdout) == (0, "a says done\n")
    assert "10+3 tokens" in result.stderr
    assert json.loads(fake.cli("ask", "hello", "--json", "--model", "b").stdout)["answer"] == "b says done"
    assert json.loads(fake.cli("stats", "--json").stdout)["all_time"]["requests"] == 2
    assert "Net saving" in fake.cli("stats").stdout


def test_piped_or_redirected_text_follows_the_prompt(fake):
    fake.cli("ask", "Sum up", input="one\ntwo\n")
    with fake.write("notes.txt", "\ufeffthree").open() as notes:
        fake.cli("ask", "Sum up", input=None, stdin=notes)
    fake.cli("ask", "Sum up", input="\n")
    assert fake.prompts() == ["Sum up\n\none\ntwo\n", "Sum up\n\nthree", "Sum up"]


@pytest.mark.parametrize("pair", [pty.openpty, lambda: [each.detach() for each in socket.socketpair()]])
def test_ask_never_waits_on_a_terminal_or_a_socket(fake, pair):
    ours, theirs = pair()
    assert fake.cli("ask", "hello", input=None, stdin=theirs).stdout == "a says done\n"
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("prompt", ["-", "hello"])
def test_piped_text_past_the_limit_is_refused_and_not_cut(fake, prompt):
    result = fake.cli("ask", prompt, input=" " * (MAX_PROMPT_BYTES + 1) + "end")
    assert (result.returncode, fake.prompts()) == (1, [])
    assert f"the limit is {MAX_PROMPT_BYTES} bytes" in result.stderr


def test_ask_streams(fake):
    asking = fake.start("ask", "hold it", stdin=subprocess.DEVNULL)
    assert asking.stdout.read(6) == "a says"
    fake.release("it")
    assert asking.stdout.read() == " done\n"


def test_a_retry_does_not_print_the_answer_twice(fake):
    assert fake.cli("ask", "crash-once").stdout == "a says done\n"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["ask", ""], 2), (["ask"], 2), (["ask", "x", "--max-tokens", "0"], 2), (["ask", "x", "--model", "e2b"], 1)],
)
def test_a_mistake_gets_its_exit_status_and_no_traceback(fake, arguments, status):
    result = fake.cli(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert "Error: " in result.stderr
    assert "Traceback" not in result.stderr


def test_status_starts_nothing(fake):
    status = json.loads(fake.cli("status", "--json").stdout)
    assert [status[key] for key in ("state", "model", "port", "daemon_pid", "sidecar_pid")] == ["stopped", *[None] * 4]
    assert not fake.state.exists()


async def test_supervise_takes_over_stays_and_returns_to_its_model(fake):
    await fake.ask()
    fake.hurry()
    fake.set(idle_seconds=1, api_key="shared-key")
    supervisor = fake.start("supervise", "--model", "b")
    await fake.reaches(daemon_pid=supervisor.pid, model="b", state="ready")
    assert await fake.answer() == "a says done"
    await fake.reaches(daemon_pid=supervisor.pid, model="b", state="ready")
    assert fake.journal("spawn")[-1]["environment"]["LLAMA_API_KEY"] == "shared-key"
    assert "already running" in fake.cli("supervise").stderr
    fake.cli("stop")
    assert supervisor.wait() == 0


async def test_an_idle_model_is_unloaded_and_the_daemon_exits(fake):
    fake.hurry()
    fake.set(idle_seconds=0.5)
    await fake.ask()
    await eventually(lambda: not fake.processes())
    assert await fake.answer() == "a says done"
