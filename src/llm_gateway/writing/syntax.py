"""Parses a written file, where its name says that it has a syntax. Nothing in it is run."""

import ast
import json
import tomllib
import warnings
from collections.abc import Callable

import yaml

from ..documents.passages import extension_of


def _python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):  # Of escapes in strings, which are no failure.
        ast.parse(text)


def _json(text: str) -> None:
    def refuse(name: str) -> None:
        raise ValueError(f"{name} is no JSON value")

    json.loads(text, parse_constant=refuse)


def _json_lines(text: str) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            _json(line.strip() or "0")
        except ValueError as error:
            raise ValueError(f"{getattr(error, 'msg', error)}: line {number}") from None


def _yaml(text: str) -> None:
    list(yaml.compose_all(text, yaml.SafeLoader))  # No values are built, so any tag will do.


_PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    **dict.fromkeys(("py", "pyi", "pyw"), ("Python", _python)),
    **dict.fromkeys(("json", "ipynb", "geojson"), ("JSON", _json)),
    **dict.fromkeys(("jsonl", "ndjson"), ("JSON Lines", _json_lines)),
    **dict.fromkeys(("yaml", "yml"), ("YAML", _yaml)),
    "toml": ("TOML", tomllib.loads),
}


def fault(name: str, text: str) -> str | None:
    if extension_of(name) not in _PARSERS:
        return None
    language, parse = _PARSERS[extension_of(name)]
    try:
        parse(text)
    except SyntaxError as error:
        return f"It is not valid {language}: {error.msg}: line {error.lineno}"
    except yaml.MarkedYAMLError as error:
        line = f": line {error.problem_mark.line + 1}" if error.problem_mark else ""
        return f"It is not valid {language}: {error.problem}{line}"
    except (ValueError, yaml.YAMLError, RecursionError, MemoryError) as error:
        return f"It is not valid {language}: {' '.join(str(error).split())}"
    return None
