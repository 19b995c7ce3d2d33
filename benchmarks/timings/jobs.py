"""What is timed. Each job makes a fresh input, and says how to ask for the work over MCP and in a terminal."""

import json
import random
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from tests.support.documents import pdf

from .. import rig, samples
from ..digests.timing import Shell

MODELS = ("tiny", "twin")
"""One file under two names, so that a switch needs no second download."""

_SCHEMA = {"properties": {"goods": {"type": "string", "maxLength": 20}}, "required": ["goods"]}


@dataclass(frozen=True)
class Take:
    """One timing."""

    folder: Path
    seed: int
    size: int
    shell: Shell

    def file(self, name: str, text: str) -> str:
        (path := self.folder / name).write_text(text)
        return str(path)


@dataclass(frozen=True)
class Work:
    command: list[str] | None = None
    tool: str | None = None
    arguments: dict[str, object] = field(default_factory=dict)
    status: int = 0
    """That the command exits with."""


@dataclass(frozen=True)
class Job:
    prepare: Callable[[Take], Work]
    small: int = 0
    """The size of the small input, if there is an input."""
    unit: str = ""
    over_mcp: bool = True
    in_terminal: bool = True
    after_an_answer: bool = False


def _work(tool: str | None, *words: object, **arguments: object) -> Work:
    return Work([*rig.COMMAND, *map(str, words)], tool, arguments)


def _plain(command: str, tool: str | None = None) -> Job:
    return Job(lambda take: _work(tool, command), over_mcp=bool(tool))


def _source(take: Take) -> str:
    """Files of mypy, which no other benchmark reads."""
    package, room = Path(find_spec("mypy").origin).parent, take.size * 1000
    files = sorted(package.rglob("*.py"))
    for number, path in enumerate(random.Random(take.seed).sample(files, len(files))):
        if (size := path.stat().st_size) <= room:
            shutil.copy(path, take.folder / f"{number}_{path.name}")
            room -= size
    return str(take.folder)


def _log(take: Take) -> str:
    return take.file("port.log", samples.log(take.size * 1000, take.seed))


def _pdf(take: Take) -> str:
    (path := take.folder / "port.pdf").write_bytes(pdf(*samples.pages(take.size, take.seed)))
    return str(path)


def _prose(take: Take) -> str:
    return take.file("port.md", samples.prose(take.size, take.seed))


def _read(make: Callable[[Take], str], question: str) -> Callable[[Take], Work]:
    def prepare(take: Take) -> Work:
        path = make(take)
        return _work("read_with_local_llm", "read", question, path, paths=path, question=question)

    return prepare


def _overview(make: Callable[[Take], str]) -> Callable[[Take], Work]:
    def prepare(take: Take) -> Work:
        path = make(take)
        return _work("read_with_local_llm", "overview", path, paths=path)

    return prepare


def _failing(take: Take) -> str:
    return take.shell.failure(samples.failing_tests(take.size * 1000, take.seed)[0].encode())


def _ask(take: Take) -> Work:
    prompt = f"{samples.sentence(random.Random(take.seed))} Go on with this story, for ten long chapters."
    return _work("ask_local_llm", "ask", prompt, "--max-tokens", take.size, prompt=prompt, max_tokens=take.size)


def _ask_with_file(take: Take) -> Work:
    prompt, path = f"Question {take.seed}: who repaired the crane?", _prose(take)
    words = ["ask", prompt, "--file", path, "--max-tokens", 8]
    return _work("ask_local_llm", *words, prompt=prompt, paths=path, max_tokens=8)


def _thorough(take: Take) -> Work:
    question, path = "Who repaired the crane?", _prose(take)
    words = ["read", question, path, "--thorough", "--max-chars", 500]
    return _work("read_with_local_llm", *words, paths=path, question=question, thorough=True, max_chars=500)


def _batch(instruction: str, *words: str, **kind: object) -> Callable[[Take], Work]:
    def prepare(take: Take) -> Work:
        rows, output = take.folder / "in.csv", str(take.folder / "out.csv")
        samples.write_messages(rows, take.size, take.seed)
        command = ["batch", instruction, rows, "-o", output, "--column", "text", *words]
        arguments = {"instruction": instruction, "input_path": str(rows), "output_path": output, "column": "text"}
        return _work("batch_with_local_llm", *command, **arguments, **kind)

    return prepare


def _write(instruction: str, split: str | None) -> Callable[[Take], Work]:
    def prepare(take: Take) -> Work:
        path, output = _prose(take), str(take.folder / "out.md")
        words = ["write", instruction, path, "-o", output, *(["--split", split] if split else [])]
        arguments = {"instruction": instruction, "paths": path, "output_path": output, "split": split}
        return _work("write_with_local_llm", *words, **arguments)

    return prepare


def _switch(take: Take) -> Work:
    """A terminal has no such command: it asks another model for one token."""
    return _work("switch_local_llm_model", "ask", "Hello", "--max-tokens", 1, "--model", MODELS[1], model=MODELS[1])


# Those with no model come first, so that the time which they leave goes to the others.
JOBS = {
    "bare-python": Job(lambda take: Work([sys.executable, "-c", ""]), over_mcp=False),
    "help": _plain("--help"),
    "status": _plain("status"),
    "models": _plain("models"),
    "stats": _plain("stats", "local_llm_stats"),
    "health": _plain("doctor", "local_llm_health"),
    "review": Job(
        lambda take: Work(None, "report_review", {"had_errors": False}), in_terminal=False, after_an_answer=True
    ),
    "bare-build": Job(lambda take: Work([_failing(take)], status=1), 500, "kB", over_mcp=False),
    "run": Job(lambda take: Work([*rig.COMMAND, "run", "--", _failing(take)], status=1), 500, "kB", over_mcp=False),
    "prefix": Job(
        lambda take: Work(take.shell.command(_failing(take), prefixed=True), status=1), 500, "kB", over_mcp=False
    ),
    "read-source": Job(_read(_source, "Where is a cached module found to be stale?"), 400, "kB"),
    "read-log": Job(_read(_log, "What went wrong with the fuel barge?"), 1000, "kB"),
    "read-pdf": Job(_read(_pdf, "Who measured the tide gauge?"), 30, "pages"),
    "overview-source": Job(_overview(_source), 400, "kB"),
    "overview-log": Job(_overview(_log), 1000, "kB"),
    "ask": Job(_ask, 25, "tokens"),
    "ask-file": Job(_ask_with_file, 600, "bytes"),
    "read-thorough": Job(_thorough, 600, "bytes"),
    "batch-labels": Job(
        _batch("What is the message about?", "--labels", ",".join(samples.LABELS), labels=samples.LABELS), 6, "rows"
    ),
    "batch-schema": Job(_batch("Name the goods.", "--schema", json.dumps(_SCHEMA), schema=_SCHEMA), 2, "rows"),
    "write": Job(_write("Give this text a title of five words. Write only the title.", None), 120, "bytes"),
    "write-each": Job(_write("Correct the spelling mistakes.", "each"), 240, "bytes"),
    "switch": Job(_switch, after_an_answer=True),  # Last, since it leaves the other model loaded.
}
