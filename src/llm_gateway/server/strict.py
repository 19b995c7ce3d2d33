"""An MCP server that refuses what it doesn't understand, and says why."""

import logging
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool
from pydantic import ValidationError

from llm_gateway_supervisor.errors import SupervisorError

from ..errors import GatewayError

log = logging.getLogger(__name__)


class StrictServer(MCPServer[None]):
    _parameters: dict[str, list[str]] | None = None

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _compact(tool.input_schema)}) for tool in tools]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if self._parameters is None:
            self._parameters = {tool.name: list(tool.input_schema["properties"]) for tool in await self.list_tools()}
        if name not in self._parameters:
            raise ToolError(f"Unknown tool {name!r}. Choose from: {', '.join(self._parameters)}.")
        valid = self._parameters[name]
        # The SDK would ignore these, and a misspelt `modle` would run on the wrong model.
        if unknown := sorted(arguments.keys() - valid):
            raise ToolError(f"Unknown argument {', '.join(unknown)}. {name} takes: {', '.join(valid) or 'none'}.")
        try:
            given = {key: value for key, value in arguments.items() if value is not None}
            return await super().call_tool(name, given, context)
        except ToolError as error:
            raise ToolError(_explain(name, error)) from None


def _explain(tool: str, error: ToolError) -> str:
    cause = error.__cause__
    if isinstance(cause, GatewayError | SupervisorError):
        return str(cause).encode(errors="replace").decode()
    if isinstance(error, UnexpectedToolError):
        log.error("%s failed", tool, exc_info=cause)
        return f"{tool} failed unexpectedly: {cause!r}. Run `llm-gateway doctor`."
    if isinstance(cause, ValidationError):
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in cause.errors())
        return f"Invalid arguments to {tool}. {'; '.join(faults)}."
    return str(error)


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Claude pays for every character, and an optional argument needs no `null` spelt out."""
    properties = {}
    for name, described in schema["properties"].items():
        kinds = [kind for kind in described.get("anyOf", ()) if kind != {"type": "null"}]
        if len(kinds) == 1:
            described = kinds[0] | {key: value for key, value in described.items() if key != "anyOf"}
        properties[name] = {key: value for key, value in described.items() if value is not None}
    return schema | {"properties": properties}
