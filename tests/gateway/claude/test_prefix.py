"""The shell prefix condenses, and otherwise does no harm, in each shell that Claude Code uses."""

import json
import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from llm_gateway import settings
from llm_gateway.claude import prefix
from llm_gateway.digest import decide
from llm_gateway.tasks import condense
from llm_gateway_supervisor.processes import is_alive
from tests.support.claude_code import VARIABLE, ClaudeCode
from tests.support.world import eventually

CAUSE = "main.c:7:3: error: 'total' undeclared (first use in this function)"
LOG = "".join(f"{CAUSE}\n" if step == 1500 else f"cc -c part{step}.c -o part{step}.o\n" for step in range(2000))
# It stands in for make: it prints a long log, and ends as its first argument says.
MAKE = '#!/bin/sh\ncat "$(dirname "$0")/log"\nexit "${1:-2}"\n'
UNTIL_RELEASED = "until [ -e released ]; do sleep 0.02; done"


@pytest.fixture(params=["bash", "zsh"])
def plain(request, world):
    """Claude Code without the prefix."""
    (world.bin / "log").write_text(LOG)
    executable(world.bin / "make", MAKE)
    return ClaudeCode(world, shutil.which(request.param) or pytest.skip(f"{request.param} is not installed"))


@pytest.fixture
def claude(plain, world):
    condense.turn_on(settings.load())
    return ClaudeCode(world, plain.shell)


def executable(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def assign(name, value):
    """Changes one of the installed script's opening lines."""
    text, count = re.subn(rf"(?m)^llm_gateway_{name}=.*", f"llm_gateway_{name}={value}", prefix.path().read_text())
    assert count == 1
    prefix.path().write_text(text)


def before_our_code(world, code):
    """Has the prefix's Python run `code` first."""
    launcher = world.root / "launcher.py"
    launcher.write_text(f"import os, sys\n{code}\nstart = sys.argv.pop(1)\nexec(start)")
    assign("python", executable(world.root / "python", f'#!/bin/sh\nshift 2\nexec {sys.executable} {launcher} "$@"'))


def group(leader):
    members = []
    for process in psutil.process_iter():
        with suppress(ProcessLookupError):
            if os.getpgid(process.pid) == leader and is_alive(process):
                members.append(process)
    return members


def saved_copy(text):
    return Path(re.findall(r"/\S+/outputs/[\w.-]*\w", text)[-1])


def is_digest(text):
    return CAUSE in text and len(text) <= 5000 and saved_copy(text).read_text().startswith(LOG)


@pytest.mark.parametrize("command", ["make", "echo 'it'\"'\"'s' && make", "make <<E\n&& eval 'x'\nE"])
def test_a_long_failure_becomes_a_digest_with_its_status_and_a_saved_copy(claude, command):
    status, text = claude.bash(command)
    assert (status, CAUSE in text, len(text) <= 5000) == (2, True, True)
    assert saved_copy(text).read_text().endswith(LOG)


@pytest.mark.parametrize(
    "command",
    [
        "echo out; echo err >&2; printf 'no line break'",
        "exit 42",
        "no-such-program",
        "if then",
        "trap 'echo cleaned up' EXIT; echo working; false",
        "{ sh -c 'kill -SEGV $$'; } 2>/dev/null; echo $?",
        "printf '\\377\\000 é'",
        "echo $0 $# $- ${ZSH_VERSION:+zsh}; umask; read line; echo $?",
        "ls /dev/fd/",
        "env | grep -v -e ^_= -e ^SHLVL= -e SHELL_PREFIX= | sort | cksum",
        f"{sys.executable} -c 'import signal as s; print([s.getsignal(n) for n in (1, 2, 3, 15)])'",
        "cat ../bin/log",
        "make | grep -v nothing",
        "LOCAL_LLM_RAW=1 make",
    ],
)
def test_a_command_gives_what_it_gives_without_the_prefix(plain, claude, command):
    variables = {"status": "mine", "size": "mine", "odd-name.x": "kept"}
    assert claude.bash(command, **variables) == plain.bash(command, **variables)


def test_a_shell_that_is_killed_fails_without_a_remark_of_ours(claude):
    assert claude.bash("echo last words; kill -9 $$") == (128 + signal.SIGKILL, "last words\n")


def test_an_exported_switch_leaves_the_output_alone(claude):
    assert claude.bash("make", LOCAL_LLM_RAW="1") == (2, LOG)


def test_cd_reaches_claude_code_also_when_the_output_is_condensed(claude, world):
    status, text = claude.bash("mkdir deeper && cd deeper && make 0")
    assert (status, len(text) < len(LOG)) == (0, True)
    assert claude.cwd_file.read_text() == f"{world.work.resolve()}/deeper\n"


def test_what_a_trap_prints_and_its_status_are_part_of_the_result(claude):
    status, text = claude.bash("trap 'echo cleaned up; exit 9' EXIT; make")
    assert (status, is_digest(text), saved_copy(text).read_text()) == (9, True, f"{LOG}cleaned up\n")


def test_a_short_command_starts_no_python(claude, world):
    before_our_code(world, f"open({str(world.root / 'started')!r}, 'w')")
    claude.bash(f"make | head -c {decide.SHORT}; false")
    assert not (world.root / "started").exists()
    claude.bash("make")
    assert (world.root / "started").exists()


def test_the_projects_modules_and_python_variables_have_no_effect(claude, world):
    for name in ("llm_gateway.py", "shlex.py", "sitecustomize.py"):
        world.write(name, "raise SystemExit('the project was imported')")
    assert is_digest(claude.bash("make", PYTHONPATH=str(world.work), PYTHONHOME="/nowhere")[1])


def test_no_heavy_library_is_loaded_after_a_command(claude, world):
    listing = world.root / "modules"
    before_our_code(
        world, f"import atexit; atexit.register(lambda: open('{listing}', 'w').write(' '.join(sys.modules)))"
    )
    claude.bash("cat ../bin/log")
    assert not {"asyncio", "psutil"} & set(listing.read_text().split())
    assert is_digest(claude.bash("make")[1])
    assert not {"asyncio", "click", "httpx", "mcp", "numpy", "pydantic", "rich"} & set(listing.read_text().split())


async def test_a_background_command_can_be_read_while_it_runs(claude, world):
    call = claude.start(f"make; {UNTIL_RELEASED}; exit 3")
    await eventually(lambda: call.text == LOG)
    world.write("released", "")
    status, text = call.result()
    assert (status, is_digest(text)) == (3, True)


@pytest.mark.parametrize("leave", ["pass", "os.setsid()"], ids=["in the group", "in its own session"])
async def test_a_child_that_outlives_the_command_keeps_all_its_output(claude, world, leave):
    world.program("server", f"import os\n{leave}\nos.system('{UNTIL_RELEASED}; echo still here')")
    call = claude.start("server & make")
    result = call.result()
    world.write("released", "")
    assert result == (2, LOG)
    await eventually(lambda: call.text == f"{LOG}still here\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize("trap", ["", "trap 'sleep 0.1; echo tidied; exit 7' TERM INT HUP;"], ids=["bare", "trapped"])
async def test_a_timeout_or_an_interrupt_ends_a_command_as_without_the_prefix(plain, claude, world, trap, number):
    world.program(
        "waiting", "import signal\nsignal.signal(2, signal.SIG_DFL)\nprint('ready', flush=True)\nsignal.pause()"
    )

    async def interrupted(window):
        call = window.start(f"{trap} make; waiting")
        await eventually(lambda: call.text.endswith("ready\n"))
        os.killpg(call.process.pid, number)
        return call.result()

    assert await interrupted(claude) == await interrupted(plain)


@pytest.mark.parametrize(
    "code",
    [
        "sys.modules['llm_gateway'] = None",
        "print('noise'); raise RuntimeError",
        "os.abort()",
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))",
        "write = os.pwrite\n"
        "def short(fd, text, at): os.pwrite = write; return write(fd, text[:50], at)\n"
        "os.pwrite = short",
        "os.pwrite = lambda *_: os.kill(os.getpid(), 9)",
    ],
    ids=["package removed", "crash", "abort", "disk full", "disk fills during the rewrite", "killed before it"],
)
def test_the_commands_own_output_arrives_whatever_happens_to_our_code(claude, world, code):
    before_our_code(world, code)
    assert claude.bash("make") == (2, LOG)


def test_a_kill_in_the_middle_of_the_rewrite_leaves_the_digest_and_the_end_of_the_output(claude, world):
    before_our_code(world, "os.ftruncate = lambda *_: os.kill(os.getpid(), 9)")
    status, text = claude.bash("make")
    assert (status, text.endswith(LOG[5000:]), CAUSE in text[:5000]) == (2, True, True)
    assert [path.read_text() for path in settings.load().outputs_dir.iterdir()] == [LOG]


def test_the_commands_own_output_arrives_when_our_code_hangs(claude, world):
    before_our_code(world, "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); signal.pause()")
    assign("seconds", 1)
    assert claude.bash("make") == (2, LOG)


async def test_an_interrupt_during_the_digest_leaves_the_output_and_no_process(claude, world):
    before_our_code(world, "import signal; open('started', 'w'); signal.pause()")
    assign("seconds", 1000)
    call = claude.start("make")
    await eventually((world.work / "started").exists)
    os.killpg(call.process.pid, signal.SIGINT)
    assert call.result() == (2, LOG)
    await eventually(lambda: not group(call.process.pid))


async def test_a_digest_leaves_no_process_behind(claude):
    assign("seconds", 1000)
    call = claude.start("make")
    assert is_digest(call.result()[1])
    await eventually(lambda: not group(call.process.pid))


def test_the_commands_own_output_arrives_when_python_is_gone(claude):
    assign("python", "/no/such/python")
    assert claude.bash("make") == (2, LOG)


def test_a_deleted_state_folder_comes_back(claude, world):
    claude.bash("make")
    shutil.rmtree(world.state)
    assert is_digest(claude.bash("make")[1])


def test_in_the_sandbox_the_copy_goes_to_the_folder_that_is_writable_there(claude, world):
    text = claude.bash("make", SANDBOX_RUNTIME="1")[1]
    assert (is_digest(text), saved_copy(text).is_relative_to(world.root / "temporary/project")) == (True, True)


def test_where_claude_may_not_read_outside_the_project_the_copy_goes_where_it_may(claude, world):
    world.write(".claude/settings.json", json.dumps({"permissions": {"blockReadsOutsideWorkingDirectories": True}}))
    assert saved_copy(claude.bash("make")[1]).is_relative_to(world.root / "temporary/project")


def test_a_process_whose_files_cannot_be_listed_does_not_prevent_a_digest(claude, world):
    before_our_code(
        world,
        "import psutil, subprocess\nsubprocess.Popen(['sleep', '5'])\n"
        "def refuse(_): raise RuntimeError('proc_pidinfo')\npsutil.Process.open_files = refuse",
    )
    assert is_digest(claude.bash("make")[1])


def test_a_script_or_a_file_of_another_shape_is_run_and_left_alone(claude, world):
    assert claude.bash("", script=claude.script("make").replace("&& eval", "&& builtin eval")) == (2, LOG)
    assert claude.bash("", script=claude.script("make").partition(" && pwd")[0]) == (2, LOG)
    assert claude.bash("make", file=world.root / "shared.log") == (2, LOG)


@pytest.mark.parametrize(
    "command", ["cat; exit 2", "make", "echo 'a\\tb'", "echo $0 ${ZSH_VERSION-}", "A=/b printenv A", "exit 3", "gone x"]
)
def test_a_hook_gives_what_it_gives_without_the_prefix(plain, claude, command):
    event = "{}" if "cat" in command else ""
    assert claude.hook(command, event) == plain.hook(command, event)


def test_an_mcp_server_is_claude_codes_own_child_with_its_arguments_and_variables(claude):
    code = "import json, os, sys; print(json.dumps([os.getpid(), input(), os.environ['api-key'], *sys.argv[1:]]))"
    words = ["it's", "$HOME *", "", "two\nlines", "é"]
    pid, status, text = claude.server(sys.executable, "-c", code, *words, request="ping\n", **{"api-key": "x"})
    assert (status, json.loads(text)) == (0, [pid, "ping", "x", *words])


@pytest.mark.parametrize("options", ["", " --tag 'a b'"])
@pytest.mark.parametrize("is_exported", [False, True])
def test_the_users_own_prefix_still_runs_everything(plain, world, monkeypatch, options, is_exported):
    journal = world.root / "journal"
    code = f'#!/bin/sh\necho "$#" >>{journal}\nshift $(($# - 1))\nexec "$SHELL" -c "$1"'
    own = f"{executable(world.root / 'my prefix', code)}{options}"
    if is_exported:
        monkeypatch.setenv(VARIABLE, own)
    else:
        (world.home / ".claude").mkdir()
        (world.home / ".claude/settings.json").write_text(json.dumps({"env": {VARIABLE: own}}))
    condense.turn_on(settings.load())
    claude = ClaudeCode(world, plain.shell)
    assert is_digest(claude.bash("make")[1])
    assert claude.hook("echo hook") == (0, "hook\n")
    condense.turn_off(settings.load())
    assert claude.bash("make") == (2, LOG)  # In a window that was open all along.
    assert journal.read_text().split() == ["3" if options else "1"] * 3


def test_the_script_also_works_where_there_is_only_sh(claude):
    prefix.path().write_text("#!/bin/sh\n" + prefix.path().read_text().partition("\n")[2])
    assert is_digest(claude.bash("make")[1])
    assert (claude.bash("echo x; exit 4"), claude.hook("echo y")) == ((4, "x\n"), (0, "y\n"))
