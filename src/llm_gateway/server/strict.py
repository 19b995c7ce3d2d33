"""An MCP server that refuses what it doesn't understand, and says why. No secret is in its results or errors."""

import logging
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool
from pydantic import ValidationError

from llm_gateway_supervisor.errors import SupervisorError

from ..errors import GatewayError
from ..files.masking import mask

log = logging.getLogger(__name__)


class StrictServer(MCPServer[None]):
    _parameters: dict[str, list[str]] | None = None
    unmasked: tuple[str, ...] = ()
    """The tools whose result is a model's answer, in which an example of a password is no secret."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _compact(tool.input_schema)}) for tool in tools]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            result = await self._call(name, arguments, context)
        except ToolError as error:
            raise ToolError(mask(_explain(name, error))) from None
        for each in result.content if isinstance(result, CallToolResult) and name not in self.unmasked else ():
            if isinstance(each, TextContent):
                each.text = mask(each.text)
        return result

    async def _call(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        if self._parameters is None:
            self._parameters = {tool.name: list(tool.input_schema["properties"]) for tool in await self.list_tools()}
        if name not in self._parameters:
            raise ToolError(f"Unknown tool {name!r}. Choose from: {', '.join(self._parameters)}.")
        valid = self._parameters[name]
        # The SDK would ignore these, and a misspelt `modle` would run on the wrong model.
        if unknown := sorted(arguments.keys() - valid):
            raise ToolError(f"Unknown argument {', '.join(unknown)}. {name} takes: {', '.join(valid) or 'none'}.")
        given = {key: value for key, value in arguments.items() if value is not None}
        return await super().call_tool(name, given, context)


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
