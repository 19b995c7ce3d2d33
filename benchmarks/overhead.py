"""Times a short question through MCP, beside the same request sent straight to the same llama-server."""

import asyncio

from llm_gateway import catalog, chat, launch, settings
from llm_gateway.tasks.ask import DEFAULT_MAX_TOKENS, DEFAULT_SYSTEM_PROMPT
from llm_gateway_supervisor import client
from llm_gateway_supervisor.protocol import Acquire

from . import rig

QUESTION = "What is the capital of France?"


async def main() -> None:
    async with rig.isolated(), rig.window() as window, chat.local_client() as http:
        chosen = settings.load()
        model = catalog.find(chosen, "tiny")
        async with client.lease(chosen.daemon, Acquire(await launch.plan(chosen, model))) as lease:
            grant = lease.grant
        messages = [{"role": "system", "content": DEFAULT_SYSTEM_PROMPT}, {"role": "user", "content": QUESTION}]
        body = {"messages": messages, "max_tokens": DEFAULT_MAX_TOKENS, **model.sampling}
        times = await rig.interleaved(
            150,
            gateway=lambda _: rig.call(window, "ask_local_llm", prompt=QUESTION, model="tiny"),
            bare=lambda _: rig.post(http, grant.url, body, grant.key),
        )
    for name, measured in times.items():
        print(f"{name:8} {measured}")
    print(f"added    {(times['gateway'].median - times['bare'].median) * 1000:.1f} ms at the median")


asyncio.run(main())
