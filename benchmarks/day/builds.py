"""Builds and tests, run with their real toolchains."""

import re
from collections.abc import Generator
from functools import partial
from pathlib import Path

from ..digests.__main__ import CASES
from ..digests.logs import Log
from ..digests.toolbox import Toolbox
from .script import Call, Task, Verdict, bash, until_found

# Most runs of a day pass or have one fault. Of a run that passes, Claude needs to see that it did.
PASSING = {
    "pytest-pass": "240 passed",
    "unittest-pass": "\nOK | : OK",
    "jest-pass": "240 passed",
    "cargo-build-pass": "Finished",
    "cargo-test-pass": "240 passed",
}
FAILING = [
    "pytest-toolz-1",
    "pytest-toolz-3",
    "pytest-toolz-50",
    "jest-1",
    "tsc-3",
    "cargo-build-1",
    "cargo-test-3",
    "go-test-library-1",
]
_SEARCH = "grep -E -B2 -A6 'FAIL|[Ee]rror|panicked|●|test result'"


def task(name: str, root: Path, tools: Toolbox) -> Task:
    case = CASES[name]
    (root / name).mkdir()
    causes = case.plant(root / name, tools) or [[PASSING[name].split(" | ")]]
    count = partial(_count, Log(root / name, name, case.command, 0, case.origin, causes))
    scripts = (until_found(count, calls(case.command)) for calls in (_plain, _gateway))
    return Task(name, "Passing builds" if name in PASSING else "Failing builds", *scripts, "digest", folder=name)


def _plain(command: str) -> Generator[Call, str]:
    yield bash(f"{command} 2>&1 | tail -40")
    yield bash(f"{command} 2>&1 | {_SEARCH} | head -120")
    yield bash(f"{command} 2>&1 | grep -E '^E |[Ee]rror|panicked' | sort | uniq -c | sort -rn | head -40")
    yield bash(command)


def _gateway(command: str) -> Generator[Call, str]:
    shown = yield bash(command)
    if saved := re.search(r"Whole output: (\S+)", shown):
        yield bash(f"{_SEARCH} {saved[1]} | head -120")
        yield Call("Read", {"file_path": saved[1]})
    else:
        yield from _plain(command)


def _count(log: Log, seen: str) -> Verdict:
    return Verdict(len(log.causes) - len(log.missed(seen)), len(log.causes))
