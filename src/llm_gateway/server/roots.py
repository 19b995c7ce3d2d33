"""Asks the client for its roots."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.types import ListRootsResult


def _ask(context: Context[Any, Any]) -> ListRoots | ListRootsResult:
    # Asking a client that has no roots would fail the whole call.
    capabilities = context.client_capabilities
    return ListRoots() if capabilities and capabilities.roots is not None else ListRootsResult(roots=[])


def _ask_for_paths(context: Context[Any, Any], paths: list[str] | str | None = None) -> ListRoots | ListRootsResult:
    return _ask(context) if paths else ListRootsResult(roots=[])


Roots = Annotated[ListRootsResult, Resolve(_ask)]
RootsIfPaths = Annotated[ListRootsResult, Resolve(_ask_for_paths)]
"""Asking takes a round trip, which a call that names no file need not wait for."""


def folders(roots: ListRootsResult) -> list[Path]:
    addresses = [urlsplit(str(root.uri)) for root in roots.roots]
    return [Path(url2pathname(each.path)) for each in addresses if each.netloc in ("", "localhost")]
