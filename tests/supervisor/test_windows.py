"""Many windows share one sidecar, and none can harm another."""

import asyncio
import os
import signal

import pytest

from llm_gateway.inference.completion import Listener
from tests.support.world import eventually, text_of


async def test_eight_first_calls_at_once_share_one_daemon_and_one_sidecar(fake):
    windows = [fake.start("ask", f"question {n}") for n in range(8)]
    assert [window.communicate()[0] for window in windows] == ["a says done\n"] * 8
    assert len(fake.journal("spawn")) == 1
    assert len(fake.processes()) == 2


async def test_two_windows_on_different_models_each_get_theirs_and_neither_starves(fake):
    order = []

    async def keep_asking(model):
        for _ in range(5):
            assert await fake.answer("slow 0.05", model=model) == f"{model} says done"
            order.append(model)

    await asyncio.gather(keep_asking("a"), keep_asking("b"))
    assert set(order[:3]) == {"a", "b"}
    assert not any(spawn["rivals"] for spawn in fake.journal("spawn"))


async def test_a_switch_waits_for_the_running_answer(fake):
    running = await fake.hold("one")
    switching = asyncio.create_task(fake.answer(model="b"))
    await fake.reaches(model="a", running=1, waiting=1)
    fake.release("one")
    assert ((await running).reply.answer, await switching) == ("a says done", "b says done")
    assert fake.prompts().count("hold one") == 1


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
async def test_a_window_that_dies_or_freezes_loses_its_lease(fake, fate):
    fake.hurry()
    window = fake.start("ask", "hold forever")
    await eventually(fake.prompts)
    window.send_signal(fate)
    assert await fake.answer(model="b") == "b says done"


async def test_a_thawed_window_gets_its_own_models_answer(fake):
    fake.hurry()
    window = fake.start("ask", "hold it")
    await eventually(fake.prompts)
    window.send_signal(signal.SIGSTOP)
    await fake.ask(model="b")
    fake.release("it")
    window.send_signal(signal.SIGCONT)
    assert window.communicate()[0] == "a says done\n"


async def test_the_daemon_outlives_the_window_that_started_it(fake):
    founder = fake.start("ask", "hold founder", start_new_session=True)
    await eventually(fake.prompts)
    before, other = await fake.status(), await fake.hold("other")
    os.killpg(founder.pid, signal.SIGKILL)
    await fake.reaches(running=1)
    fake.release("other")
    assert (await other).reply.answer == "a says done"
    await fake.reaches(daemon_pid=before.daemon_pid, sidecar_pid=before.sidecar_pid)


async def test_a_call_cancelled_in_the_queue_loads_nothing(fake):
    running = await fake.hold("one")
    queued = asyncio.create_task(fake.ask(model="b"))
    await fake.reaches(waiting=1)
    queued.cancel()
    await fake.reaches(waiting=0)
    fake.release("one")
    await running
    assert [spawn["model"] for spawn in fake.journal("spawn")] == ["a"]


async def test_a_call_cancelled_while_loading_holds_nobody_up(fake):
    fake.fake_model("huge", load_seconds=3600)
    loading = asyncio.create_task(fake.ask(model="huge"))
    await eventually(lambda: fake.journal("spawn"))
    loading.cancel()
    assert await fake.answer() == "a says done"
    assert len(fake.processes()) == 2


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_call_cancelled_while_generating_stops_the_engine(fake, mode):
    async with fake.mcp(mode=mode) as client:
        call = asyncio.create_task(client.call_tool("ask_local_llm", {"prompt": "hold forever"}))
        await eventually(fake.prompts)
        call.cancel()
        await eventually(lambda: fake.journal("hung up"))
        await fake.reaches(running=0, waiting=0)


async def test_a_long_load_reports_progress_and_does_not_time_out(fake):
    fake.hurry()
    fake.fake_model("huge", load_seconds=6)  # Past every deadline for silence.
    reports = []

    async def on_progress(progress, total, message):
        reports.append((progress, message))

    async with fake.mcp() as client:
        arguments = {"prompt": "x", "model": "huge"}
        result = await client.call_tool("ask_local_llm", arguments, progress_callback=on_progress)
    assert text_of(result).startswith("huge says done")
    assert "loading huge" in [message for _, message in reports]
    assert [number for number, _ in reports] == sorted({number for number, _ in reports})
    assert len(fake.journal("spawn")) == 1


async def test_prompts_that_fit_alone_but_not_together_take_turns(fake):
    first = await fake.hold("one", max_tokens=5000)
    notes = []
    second = asyncio.create_task(fake.answer(max_tokens=5000, listener=Listener(notes.append)))
    await fake.reaches(running=1, waiting=1)
    await eventually(lambda: notes)
    fake.release("one")
    assert (await first).reply.answer == await second == "a says done"
    assert notes[0].startswith("waiting")


async def test_a_suspended_machine_causes_no_false_timeout(fake):
    fake.hurry()
    window = fake.start("ask", "hold it")
    await eventually(fake.prompts)
    everyone = [window, *fake.processes()]
    for process in everyone:
        process.send_signal(signal.SIGSTOP)
    await asyncio.sleep(6)  # The clocks run on, past every deadline for silence.
    for process in everyone:
        process.send_signal(signal.SIGCONT)
    await asyncio.sleep(0.5)
    fake.release("it")
    assert window.communicate()[0] == "a says done\n"
    assert (len(fake.journal("spawn")), len(fake.prompts())) == (1, 1)
