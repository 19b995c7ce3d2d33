"""Keeps one llama-server alive for all of a user's windows. Knows nothing of MCP or prompts.

Callers use `client`. The rest runs in the daemon: `daemon` talks to clients, `policy` decides who goes
next, `scheduler` carries that out, and `loader` and `sidecar` own the process.
"""
