"""The MCP interface. Only `llm-gateway serve` imports it, because the SDK takes half a second to load."""

from .tools import build

__all__ = ["build"]
