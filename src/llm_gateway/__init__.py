"""Hands Claude Code's work to a local model, over MCP or from the command line."""

__version__ = "0.2.0"
