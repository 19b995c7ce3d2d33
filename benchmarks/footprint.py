"""Start-up times, memory, and what the tool definitions cost."""

import json
import sys
import time

import psutil

from llm_gateway import settings
from llm_gateway_supervisor import client

from . import prompts, rig
from .bench import Bench, Result

EMPTY = [
    sys.executable,
    "-c",
    "from mcp.server.mcpserver import MCPServer; MCPServer('empty', log_level='ERROR').run()",
]


async def starting(bench: Bench) -> None:
    async def listed(command: list[str] | None) -> float:
        started = time.perf_counter()
        async with rig.window(command) as session:
            await session.list_tools()
            return time.perf_counter() - started

    runs = await rig.interleaved(15, ours=lambda _: listed(None), empty=lambda _: listed(EMPTY))
    ours, empty = (rig.Times(each.replies) for each in runs.values())
    extra = ours.median / empty.median - 1
    bench.report(
        Result(
            "`serve` to its tool list", str(ours), "an empty server", str(empty), f"{extra:+.0%}", "+15%", extra <= 0.15
        )
    )


async def commands(bench: Bench) -> None:
    sidecar, question = await bench.sidecar(), prompts.short(0)
    times = await rig.interleaved(
        25,
        ask=lambda _: rig.run([*rig.COMMAND, "ask", question, "--model", "main"]),
        bare=lambda _: sidecar.ask(question, 2000),
        status=lambda _: rig.run([*rig.COMMAND, "status"]),
    )
    extra = (times["ask"].median - times["bare"].median) * 1000
    bench.report(
        Result(
            "`llm-gateway ask`",
            str(times["ask"]),
            "the bare request",
            str(times["bare"]),
            f"{extra:+.0f} ms",
            "+250 ms",
            extra <= 250,
        )
    )
    bench.report(
        Result("`llm-gateway status`", str(times["status"]), "", "", "", "250 ms", times["status"].median < 0.25)
    )


async def sizes(bench: Bench) -> None:
    async def megabytes(command: list[str] | None) -> float:
        before = set(psutil.Process().children())
        async with rig.window(command) as session:
            await session.list_tools()
            if command is None:
                await bench.ask(prompts.short(0), 16, window=session)
            (process,) = set(psutil.Process().children()) - before
            return process.memory_info().rss / 1e6

    ours, empty = await megabytes(None), await megabytes(EMPTY)
    shown = f"{ours:.0f} MB", "an empty server", f"{empty:.0f} MB", f"{ours - empty:+.0f} MB"
    bench.report(Result("Memory of `serve`, after a question", *shown, "+20 MB", ours - empty <= 20))
    daemon = psutil.Process((await client.status(settings.load().daemon)).daemon_pid).memory_info().rss / 1e6
    bench.report(Result("Memory of the daemon", f"{daemon:.0f} MB", "", "", "", "50 MB", daemon < 50))
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in (await bench.window.list_tools()).tools]
    size = len(json.dumps(tools)) + len(bench.window.instructions)
    bench.report(Result("Tool definitions and instructions", f"{size:,} characters", "", "", "", "6,000", size <= 6000))
