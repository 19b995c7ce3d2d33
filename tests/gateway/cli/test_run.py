"""`llm-gateway run`, with real processes."""

import os
import pty
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.world import COMMAND, eventually

RUN = [*COMMAND, "run", "--"]
LONG_FAILURE = "seq 5000; echo 'error: the gasket is missing' >&2; seq 5000; exit 3"

pytestmark = pytest.mark.usefixtures("world")


def run(script, *, start=RUN, **options):
    return subprocess.run([*start, "sh", "-c", script], capture_output=True, **options)


def alone(script):
    return subprocess.run(["sh", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def test_short_output_is_unchanged_and_in_order(world):
    done = run(r"printf 'a\377\r\n'; printf b >/dev/stderr; cat; printf '\033[1m\0' >&2; exit 7", input=b"typed")
    assert (done.stdout, done.stderr, done.returncode) == (b"a\xff\r\nbtyped\x1b[1m\0", b"", 7)
    assert not world.state.exists()


@pytest.mark.parametrize("script", [LONG_FAILURE, f"seq 300000; {LONG_FAILURE}"])
def test_long_output_gives_way_to_a_digest_and_is_saved(script):
    done = run(script, start=[*COMMAND, "run", "--max-chars", "900"], text=True)
    assert done.returncode == 3
    assert len(done.stdout) <= 900
    assert "the gasket is missing" in done.stdout
    assert "exit status 3" in done.stdout
    assert Path(done.stdout.split()[-2]).read_bytes() == alone(script)


def test_raw_leaves_both_streams_alone(world):
    world.set(raw=1)
    done = run(LONG_FAILURE)
    assert (done.stdout, done.stderr) == (alone("seq 5000; seq 5000"), b"error: the gasket is missing\n")


def test_the_command_gets_the_environment_and_signal_handling_that_it_would_have():
    given = {"PATH": os.environ["PATH"], "PYTHONPATH": os.environ.get("PYTHONPATH", ""), "odd-name": "1"}
    seen = subprocess.run([*RUN, "env"], env=given, capture_output=True, text=True).stdout.splitlines()
    assert sys.platform != "linux" or dict(line.split("=", 1) for line in seen) == given
    assert run("yes | head -1").stdout == b"y\n"


@pytest.mark.parametrize(("mode", "status"), [(None, 127), (0o644, 126), (0o755, 9)])
def test_a_command_starts_or_fails_to_as_in_a_shell(world, mode, status):
    if mode:
        (world.bin / "script").write_text("exit 9")
        (world.bin / "script").chmod(mode)
    done = subprocess.run([*RUN, "script"], capture_output=True, env=os.environ | {"PATH": str(world.bin)})
    assert done.returncode == status
    assert done.stderr.startswith(b"Error: 'script'") == (status != 9)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_it_dies_by_the_commands_signal_after_printing(number):
    done = run(f"echo so far; kill -{number:d} $$")
    assert (done.stdout, done.returncode) == (b"so far\n", -number)


COUNT_SIGNALS = """
import pathlib, signal, sys
awaited = {int(sys.argv[1]), signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("waiting", flush=True)
pathlib.Path("ready").touch()
count = 0
while signal.sigwait(awaited) != signal.SIGUSR2:
    count += 1
    pathlib.Path("heard").touch()
print("count", count)
sys.exit(5)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
async def test_a_signal_is_passed_on(world, number):
    command = [*RUN, sys.executable, "-c", COUNT_SIGNALS, f"{number:d}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=world.work, start_new_session=True) as process:
        await eventually((world.work / "ready").exists)
        process.send_signal(number)
        await eventually((world.work / "heard").exists)
        process.send_signal(signal.SIGUSR2)
        assert (process.stdout.read(), process.wait()) == (b"waiting\ncount 1\n", 5)


async def test_a_terminal_shows_life_and_its_ctrl_c_arrives_once(world, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    keyboard, terminal = pty.openpty()
    command = [*RUN, sys.executable, "-c", COUNT_SIGNALS, "2"]
    with subprocess.Popen(command, cwd=world.work, preexec_fn=lambda: os.login_tty(terminal)) as process:
        os.close(terminal)
        await eventually((world.work / "ready").exists)
        screen = os.read(keyboard, 4096)
        assert b"[running" in screen
        # While it is stopped, a second signal cannot merge with the first.
        process.send_signal(signal.SIGSTOP)
        os.write(keyboard, b"\x03")
        await eventually((world.work / "heard").exists)
        process.send_signal(signal.SIGCONT)
        process.send_signal(signal.SIGUSR2)
        with suppress(OSError):
            while block := os.read(keyboard, 4096):
                screen += block
    os.close(keyboard)
    assert screen.endswith(b"waiting\r\ncount 1\r\n")


def test_a_process_that_outlives_the_command_is_neither_awaited_nor_cut_off(world):
    os.mkfifo(world.work / "go")
    command = [*RUN, "sh", "-c", "(cat go; echo late) & echo early"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=world.work) as process:
        assert process.wait() == 0
        (world.work / "go").write_text("")
        assert process.stdout.read() == b"early\nlate\n"


@pytest.mark.parametrize("lines", [10_000, 400_000])
@pytest.mark.parametrize("room", [0, 30_000])
def test_on_a_full_disk_the_whole_output_arrives(world, lines, room):
    script = f"seq {lines}; exit 3"
    done = run(script, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (done.stdout, done.returncode) == (alone(script), 3)
    assert b"printed whole" in done.stderr
    assert not list(world.state.glob("outputs/*"))


@pytest.mark.parametrize(
    "fault",
    [
        "import llm_gateway.digest.selection as s; s.Selector = None",
        "import llm_gateway.shell.capture as c; c.MAX_BYTES = 99",
        "import os; os.environ['LOCAL_LLM_PORT'] = 'none'",
    ],
)
def test_when_no_digest_can_be_made_the_whole_output_arrives(fault):
    script = f"seq 50000; {LONG_FAILURE}"
    done = run(script, start=[sys.executable, "-c", f"{fault}; from llm_gateway.cli import main; main()", "run"])
    assert (done.stdout, done.returncode) == (alone(script), 3)
    assert b"printed whole" in done.stderr


def test_a_reader_that_leaves_does_not_change_the_status():
    source, sink = os.pipe()
    os.close(source)
    done = subprocess.run([*RUN, "sh", "-c", "echo a; exit 4"], stdout=sink, stderr=subprocess.PIPE)
    os.close(sink)
    assert (done.returncode, done.stderr) == (4, b"")
