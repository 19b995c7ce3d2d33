"""Asks `tiny` one question, as Claude Code would: through `llm-gateway serve`."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(question: str) -> bool:
    server = StdioServerParameters(command=sys.executable, args=["-m", "llm_gateway", "serve"], env=dict(os.environ))
    async with Client(server) as client:
        result = await client.call_tool("ask_local_llm", {"prompt": question, "model": "tiny", "max_tokens": 200})
    print(f"\n> {question}", *(block.text for block in result.content), sep="\n")
    return result.is_error


sys.exit(asyncio.run(main(sys.argv[1])))
