"""Text of any size. The source and the prose are Python's standard library and its docstrings; the log is generated."""

import ast
import itertools
import random
import sysconfig
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FILE_NAMES = {"log": "input.log", "source": "input.py", "prose": "input.txt"}
_MESSAGES = {
    "INFO api GET /v1/orders/{a} 200 {b}ms user={a:x}": 50,
    "INFO worker-{c} finished job {a} on shard {b}": 25,
    "DEBUG cache hit ratio 0.{b} for rack {c}": 15,
    "INFO billing payment {a} accepted, still valid": 7,
    "WARN db slow query took {b}ms on replica {c}": 2,
    "ERROR api upstream timed out after {b}ms, retrying request {a:x}": 1,
}
# As in a real log, the planted line is not the only one with a shape of its own.
_RARE_SHARE = 0.03
_RARE_PARTS = (
    ["INFO", "INFO", "WARN", "ERROR"],
    ["scheduler", "gateway", "indexer", "exporter", "session", "proxy", "catalog", "metrics"],
    ["refreshed", "skipped", "could not parse", "registered", "compacted", "reopened", "waiting for", "validated"],
    ["manifest", "route table", "segment", "feature flags", "webhook", "template", "cursor", "thumbnail", "locale"],
    ["{a}", "in {b}ms", "for tenant {b}"],
)


def lines(kind: str, size: int) -> list[str]:
    taken = []
    for line in {"log": _log, "source": _source, "prose": _prose}[kind]():
        taken.append(line)
        if (size := size - len(line) - 1) < 0:
            break
    return taken


def library_files() -> list[Path]:
    library = Path(sysconfig.get_path("stdlib"))
    return sorted(library.glob("*.py")) + sorted(library.glob("[a-r]*/*.py"))


def _log() -> Iterator[str]:
    rng, messages, weights = random.Random(0), list(_MESSAGES), list(_MESSAGES.values())
    for second in itertools.count():
        is_rare = rng.random() < _RARE_SHARE
        message = " ".join(map(rng.choice, _RARE_PARTS)) if is_rare else rng.choices(messages, weights)[0]
        text = message.format(a=rng.getrandbits(24), b=rng.randrange(999), c=rng.randrange(9))
        yield f"2026-03-14T{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}Z {text}"


def _source() -> Iterator[str]:
    for path in itertools.cycle(library_files()):
        yield from path.read_text(errors="replace").split("\n")


def _prose() -> Iterator[str]:
    for path in itertools.cycle(library_files()):
        yield from _docstrings(path)


@cache
def _docstrings(path: Path) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(path.read_bytes())
    except SyntaxError:
        return []
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Module))
    return [line for text in filter(None, map(ast.get_docstring, nodes)) for line in [*text.split("\n"), ""]]
