"""Sets on code. The documentation is removed, and its first line asks for the function that it described."""

import ast
import random
import re
import shutil
import subprocess
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import cases

_PACKAGES = {
    "dev": ["rich", "click", "fsspec", "httpx"],
    "held-out": ["_pytest", "anyio", "packaging", "psutil", "starlette"],
}
_FEWEST_WORDS = 5
_LINES = range(4, 41)  # Shorter ones are mostly stubs, and longer ones take most of an answer's room.


@dataclass(frozen=True)
class _Function:
    name: str
    summary: str
    span: range


@dataclass(frozen=True)
class _Source:
    """Its lines are counted from 0."""

    lines: list[str]
    documentation: set[int]
    functions: list[_Function]


def build(root: Path) -> None:
    site = Path(sysconfig.get_path("purelib"))
    for split, packages in _PACKAGES.items():
        paths = [path for package in packages for path in sorted((site / package).rglob("*.py"))]
        _write(root / split / "python", site, paths, _python, 100)
    if shutil.which("ruby"):
        library = Path(subprocess.check_output(["ruby", "-e", "print RbConfig::CONFIG['rubylibdir']"], text=True))
        paths = [
            path for part in ("net", "optparse", "psych", "uri", "csv") for path in library.glob(f"{part}/**/*.rb")
        ]
        _write(root / "held-out/ruby", library, sorted([*paths, *library.glob("*.rb")]), _ruby, 40)
    else:
        print("ruby is not installed, so its set is left out")


def _write(folder: Path, base: Path, paths: list[Path], parse: Callable[[str], _Source], count: int) -> None:
    files, found = {}, []
    for path in paths:
        source, name = parse(path.read_text()), str(path.relative_to(base))
        kept = [index for index in range(len(source.lines)) if index not in source.documentation]
        files[name] = "\n".join(source.lines[index] for index in kept)
        found += _cases(name, source, {index: number for number, index in enumerate(kept, 1)})
    # A question must have one answer.
    asked, answered = Counter(case.question for case in found), Counter(case.answers[0] for case in found)
    fit = [
        case
        for case in found
        if asked[case.question] == answered[case.answers[0]] == 1
        and len(case.lines) in _LINES
        and len(case.question.split()) >= _FEWEST_WORDS
        and case.question[0].isalpha()
        and not case.name.startswith(("__", "test_"))
    ]
    cases.write(folder, files, random.Random(0).sample(fit, count))


def _cases(path: str, source: _Source, numbers: dict[int, int]) -> Iterator[cases.Case]:
    for function in source.functions:
        own = [index for index in function.span if index in numbers and source.lines[index].strip()]
        text = "\n".join(source.lines[index] for index in own)
        yield cases.Case(function.summary, [text], path, [numbers[index] for index in own], function.name)


def _python(text: str) -> _Source:
    source = _Source(text.split("\n"), set(), [])
    for node in ast.walk(ast.parse(text)):
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if not (is_function or isinstance(node, ast.ClassDef | ast.Module)) or not (said := ast.get_docstring(node)):
            continue
        string = node.body[0]
        source.documentation.update(range(string.lineno - 1, string.end_lineno))
        if len(node.body) == 1:  # The file must still parse.
            source.lines[string.lineno - 1] = source.lines[string.lineno - 1][: string.col_offset] + "pass"
            source.documentation.remove(string.lineno - 1)
        elif is_function:
            source.functions.append(_Function(node.name, said.split("\n")[0], range(node.lineno - 1, node.end_lineno)))
    return source


def _ruby(text: str) -> _Source:
    """Relies on the standard library's indentation. The comment above a definition is its documentation."""
    source = _Source(lines := text.split("\n"), set(), [])
    for start, line in enumerate(lines):
        if not (opening := re.match(r"( *)(def|class|module) (?:\w+\.)?([^\s(;]+)", line)):
            continue
        above = start
        while above and lines[above - 1].strip()[:1] in ("#", ""):
            above -= 1
        comment = {index: lines[index].strip("# \t") for index in range(above, start) if lines[index].strip()}
        source.documentation.update(comment)
        summary = next(filter(None, comment.values()), "")
        if opening[2] == "def" and summary and ";" not in line and (end := f"{opening[1]}end") in lines[start:]:
            source.functions.append(_Function(opening[3], summary, range(start, lines.index(end, start) + 1)))
    return source
