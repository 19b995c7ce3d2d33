"""An MCP server that enters in the ledger all that Claude pays for it."""

import json
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool

from ..ledger import savings
from ..ledger.records import OVERHEAD
from ..tasks.window import Window
from .strict import StrictServer

_JOBS = ("ask", "read", "batch", "write")  # Each is the first word of its tool's name.


class MeteredServer(StrictServer):
    def __init__(self, window: Window, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._window = window
        self._charged: set[str] = set()

    async def list_tools(self) -> list[Tool]:
        """Every conversation is told the instructions and the tools' names."""
        tools = await super().list_tools()
        self._charge_once("instructions", "\n".join([self.instructions or "", *map(self._full_name, tools)]))
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if name not in self._charged:  # Claude Code loads a definition when Claude searches for the tool.
            for tool in filter(lambda tool: tool.name == name, await self.list_tools()):
                definition = [self._full_name(tool), tool.description, tool.input_schema]
                self._charge_once(name, json.dumps(definition, separators=(",", ":")), search=self._full_name(tool))
        job = name.partition("_")[0]
        typed = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
        with self._window.recording(job if job in _JOBS else OVERHEAD, None, typed) as entry:
            result = await super().call_tool(name, arguments, context)
            if isinstance(result, CallToolResult):
                entry.reply = sum(savings.tokens(each.text) for each in result.content if isinstance(each, TextContent))
            else:  # Claude Code answers this by itself, and repeats the call.
                entry.tool, entry.call = OVERHEAD, 0
            return result

    def _full_name(self, tool: Tool) -> str:
        return f"mcp__{self.name}__{tool.name}"

    def _charge_once(self, what: str, text: str, search: str = "") -> None:
        if what not in self._charged:
            self._charged.add(what)
            with self._window.recording(OVERHEAD, None, search) as entry:
                entry.reply, entry.remark = savings.tokens(text), what
