"""The sidecar and the daemon die, freeze and lose their files."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from llm_gateway import settings
from llm_gateway.errors import GatewayError
from llm_gateway_supervisor import client, logs, protocol
from llm_gateway_supervisor.errors import SupervisorError
from llm_gateway_supervisor.processes import is_alive
from tests.support.world import eventually


async def test_a_sidecar_killed_while_idle_is_replaced(fake):
    for _ in range(3):
        assert await fake.answer() == "a says done"
        os.kill((await fake.status()).sidecar_pid, signal.SIGKILL)


@pytest.mark.parametrize(("prompt", "spawns"), [("crash-once", 2), ("stumble-once", 1)])
async def test_a_failure_mid_answer_is_retried_once(fake, prompt, spawns):
    assert await fake.answer(prompt) == "a says done"
    assert len(fake.journal("spawn")) == spawns


@pytest.mark.parametrize("prompt", ["crash", "end-early"])
async def test_a_second_failure_is_an_error_and_never_half_an_answer(fake, prompt):
    with pytest.raises(GatewayError, match=r"failed twice.*doctor.*llama-server\.log"):
        await fake.ask(prompt)
    assert fake.prompts() == [prompt] * 2
    assert await fake.answer() == "a says done"


async def test_a_sidecar_that_dies_on_every_start_gives_its_cause_and_works_once_mended(fake):
    fake.fake_model("a", die="0.1 I starting\n0.2 E the real cause\n0.3 E exiting due to an error")
    with pytest.raises(SupervisorError, match=r"\(the real cause\).*doctor.*llama-server\.log"):
        await fake.ask()
    assert len(fake.journal("spawn")) == 3
    assert "the real cause" in (await fake.reaches(state="failed")).failure
    fake.fake_model("a")
    assert await fake.answer() == "a says done"


async def test_a_frozen_sidecar_is_killed_and_respawned(fake):
    fake.hurry()
    await fake.ask()
    frozen = psutil.Process((await fake.status()).sidecar_pid)
    frozen.suspend()
    assert await fake.answer() == "a says done"
    assert not is_alive(frozen)


async def test_a_sidecar_frozen_while_loading_is_killed_and_respawned(fake):
    fake.hurry()
    fake.fake_model("a", load_seconds=1)
    asking = asyncio.create_task(fake.answer())
    os.kill((await eventually(lambda: fake.journal("spawn")))[0]["pid"], signal.SIGSTOP)
    assert await asking == "a says done"


async def test_a_slow_but_live_prompt_is_left_alone(fake):
    fake.hurry()
    assert await fake.answer("compute 6") == "a says done"
    assert len(fake.journal("spawn")) == 1


async def test_a_sidecar_that_ignores_sigterm_is_killed_before_the_next_starts(fake):
    fake.fake_model("a", ignore_sigterm=True)
    await fake.ask()
    await fake.ask(model="b")
    assert fake.journal("spawn")[-1]["rivals"] == []


@pytest.mark.parametrize("frozen", [False, True])
async def test_the_sidecar_dies_with_a_killed_daemon_and_the_next_call_starts_both(fake, frozen):
    await fake.ask()
    status = await fake.status()
    family = psutil.Process(status.daemon_pid).children()
    if frozen:
        os.kill(status.sidecar_pid, signal.SIGSTOP)
    os.kill(status.daemon_pid, signal.SIGKILL)
    await eventually(lambda: not any(map(is_alive, family)))
    assert await fake.answer() == "a says done"


async def test_answers_running_and_queued_survive_a_killed_daemon(fake):
    running = await fake.hold("one")
    queued = asyncio.create_task(fake.answer(model="b"))
    os.kill((await fake.reaches(waiting=1)).daemon_pid, signal.SIGKILL)
    await eventually(lambda: len(fake.journal("spawn")) > 1)
    fake.release("one")
    assert ((await running).reply.answer, await queued) == ("a says done", "b says done")
    assert not any(spawn["rivals"] for spawn in fake.journal("spawn"))


async def test_a_sidecar_never_runs_without_its_guard(fake):
    await fake.ask()
    status = await fake.status()
    sidecar = psutil.Process(status.sidecar_pid)
    os.kill(os.getpgid(sidecar.pid), signal.SIGKILL)
    await eventually(lambda: not is_alive(sidecar))
    assert await fake.answer() == "a says done"


async def test_a_frozen_daemon_gives_a_clear_error_and_stop_clears_it(fake):
    await fake.ask()
    os.kill((await fake.status()).daemon_pid, signal.SIGSTOP)
    fake.hurry()
    for command in (["ask", "x"], ["status"]):
        result = fake.cli(*command)
        assert (result.returncode, "not responding. Run `llm-gateway stop`" in result.stderr) == (1, True)
    assert fake.cli("stop").returncode == 0
    assert not fake.processes()
    assert await fake.answer() == "a says done"


async def test_stop_ends_a_running_call_instead_of_restarting_for_it(fake):
    running = await fake.hold("forever")
    await client.stop(settings.load().daemon)
    with pytest.raises(SupervisorError, match="llm-gateway stop"):
        await running
    assert not fake.processes()


async def test_a_stale_socket_and_lock_are_taken_over(fake):
    config = settings.load().daemon
    config.make_folders()
    config.lock.write_text("12345")
    with socket.socket(socket.AF_UNIX) as stale, config.socket_address() as address:
        stale.bind(address)
    assert await fake.answer() == "a says done"


@pytest.mark.parametrize("lost", ["", "run/daemon.sock", "run/daemon.lock"])
async def test_deleted_state_heals_with_never_two_sidecars(fake, lost):
    await fake.ask()
    old = psutil.Process((await fake.status()).daemon_pid)
    await eventually((fake.state / "ledger.sqlite3").exists)
    (fake.state / lost).unlink() if lost else shutil.rmtree(fake.state, ignore_errors=True)
    assert await fake.answer() == "a says done"
    await eventually(lambda: not is_alive(old))
    assert await fake.answer() == "a says done"
    assert not any(spawn["rivals"] for spawn in fake.journal("spawn"))


async def test_a_state_folder_too_deep_for_a_socket_works(fake):
    fake.set(state_dir=fake.root.joinpath(*["a rather long name"] * 10))
    assert await fake.answer() == "a says done"


async def test_a_projects_files_cannot_shadow_the_daemons_modules(fake, monkeypatch):
    (fake.home / "psutil.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.chdir(fake.home)
    assert await fake.answer() == "a says done"


async def test_the_sidecars_log_is_capped(fake):
    await fake.ask(f"spam {logs.MAX_BYTES + 1}")
    await eventually(lambda: (fake.state / "llama-server.log").stat().st_size < logs.MAX_BYTES)


async def test_an_upgraded_client_replaces_the_daemon_once_its_answers_are_whole(fake):
    running = await fake.hold("old")
    old = await fake.status()
    newer = fake.root / "newer/llm_gateway_supervisor"
    shutil.copytree(os.path.dirname(protocol.__file__), newer, ignore=shutil.ignore_patterns("__pycache__"))
    source = newer / "protocol.py"
    source.write_text(source.read_text().replace(f"\nVERSION = {protocol.VERSION}", "\nVERSION = 1000"))
    upgraded = fake.start("ask", "new", env=os.environ | {"PYTHONPATH": str(newer.parent)})
    await eventually(lambda: "retiring" in (fake.state / "daemon.log").read_text())
    fake.release("old")
    assert (await running).reply.answer == "a says done"
    assert await asyncio.to_thread(upgraded.stdout.read) == "a says done\n"
    new = await fake.status()
    assert new.daemon_pid != old.daemon_pid

    with pytest.raises(SupervisorError, match=r"upgraded\. Reconnect"):
        await fake.ask()
    assert (await fake.status()).daemon_pid == new.daemon_pid


def test_the_supervisor_never_imports_the_gateway():
    code = "import sys, llm_gateway_supervisor.foreground; sys.exit('llm_gateway' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "signs",
    [{"logs": "0.01 E backend is in error state", "says": "Failed."}, {"logs": "", "says": "Compute error."}],
    ids=["by its log", "before it has logged"],
)
async def test_a_sidecar_that_says_healthy_but_fails_every_request_is_replaced(fake, signs):
    fake.fake_model("a", poisoned=signs)
    assert await fake.answer() == "a says done"


async def test_a_request_that_crashes_the_engine_does_not_take_its_neighbour_along(fake):
    innocent = await fake.hold("one")
    guilty = asyncio.create_task(fake.ask("crash"))
    await eventually(lambda: len(fake.prompts()) >= 3)
    fake.release("one")
    assert (await innocent).reply.answer == "a says done"
    with pytest.raises(GatewayError, match="failed twice"):
        await guilty


async def test_a_switch_waits_for_the_engine_behind_a_wrapper_script(fake):
    wrapper = fake.root / "wrapper"
    wrapper.write_text(f'#!/bin/sh\n"{fake.root}/llama-server" "$@"\nexit\n')
    wrapper.chmod(0o755)
    fake.set(server_bin=wrapper)
    fake.fake_model("a", ignore_sigterm=True)
    for model in "abab":
        assert await fake.answer(model=model) == f"{model} says done"
    assert not any(spawn["rivals"] for spawn in fake.journal("spawn"))


async def test_supervise_revives_its_sidecar_unasked(fake):
    fake.hurry()
    fake.start("supervise")
    os.kill((await fake.reaches(state="ready")).sidecar_pid, signal.SIGKILL)
    await eventually(lambda: len(fake.journal("spawn")) == 2)
    await fake.reaches(state="ready")
