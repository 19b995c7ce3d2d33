"""What sort of text a file holds: by its extension, or by its first lines where the name says nothing."""

import io
import re
from enum import StrEnum
from pathlib import PurePath

from ..tables import dialects
from .changes import COMMIT, ONE_LINE_COMMIT
from .logs import STAMP


class Kind(StrEnum):
    CODE = "code"
    """Settings files too."""
    PROSE = "prose"
    JSON = "json"
    TABLE = "table"
    LOG = "log"
    DIFF = "diff"
    COMMITS = "commits"


_EXTENSIONS_OF_LANGUAGES = {
    "python": "py pyi pyw bzl",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "c": "c",
    "cpp": "h cc cpp cxx hh hpp hxx cu cuh ino",
    "csharp": "cs",
    "ruby": "rb rake gemspec gemfile rakefile",
    "php": "php",
    "kotlin": "kt kts",
    "swift": "swift",
    "scala": "scala",
    "bash": "sh bash zsh bats",
    "yaml": "yaml yml",
    "ini": "toml ini cfg service editorconfig gitconfig",
}
_LANGUAGES = {ending: name for name, endings in _EXTENSIONS_OF_LANGUAGES.items() for ending in endings.split()}
_EXTENSIONS_OF_KINDS = {
    Kind.CODE: " ".join(_LANGUAGES) + " lua pl pm r jl ex exs erl hs ml clj el lisp dart zig nim groovy gradle m mm fs"
    " vb f90 sql proto graphql tf hcl nix sol vue svelte css scss less xml svg ps1 bat fish cmake mk conf properties"
    " env lock glsl comp metal cl wgsl pyx asm makefile dockerfile jenkinsfile justfile",
    # Office files, PDF and HTML arrive here as their text.
    Kind.PROSE: "md markdown mdx qmd rmd rst adoc org tex wiki pdf docx xlsx html htm ipynb",
    Kind.JSON: "json jsonl ndjson jsonc json5 geojson har",
    Kind.TABLE: "csv tsv psv",
    Kind.LOG: "log syslog",
    Kind.DIFF: "diff patch",
}
_KINDS = {ending: kind for kind, endings in _EXTENSIONS_OF_KINDS.items() for ending in endings.split()}
# What rotation, packing, a backup or a template adds: app.log.1.gz, app.log-20260301, config.yml.example.
_ADDED = re.compile(r"(?:\.(?:gz|bz2|xz|zst|bak|orig|old|in|example|sample|dist)|[.-]\d++|~)+$")
_INTERPRETER = re.compile(r"#!.{0,100}?\b(?:(python)|(ruby)|(php)|(node)|(?:ba|z|da|k)?sh\b)")

_COMMITS = re.compile(COMMIT)
_ONE_LINE_COMMIT = re.compile(rf"(?!\d+ ){ONE_LINE_COMMIT}\S")
_DIFF = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ .*\n@@ |@@ -[\d,]+ \+[\d,]+ @@)", re.MULTILINE)
_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|(?<=\[)"|(?<=\s)")')
_STAMPED = re.compile(STAMP)
_CODE_LINE = re.compile(
    r"\s*(?:(?:def|class|func|fn|function|package|import|const|let|var) [\w.(\"{]+(?:$|.*[(:=;{])|from \S+ import "
    r"|#include|return\b)|.*(?:[{}]|\);)$"
)
_OUTPUT_LINE = re.compile(r"Traceback \(|\s+at \S+ ?\(|\S+:\d+:|.*\b(?:PASSED|FAILED|ERROR)\b")
_WORDS = re.compile(r"(?:[^\W\d_]++[,.;:]? ){5}|[。，]")
_HEADING = re.compile(r"#{1,6} \w| ?=+ \w|[=-]{3,}$")
# For each, what it must have somewhere, and what most of its lines look like.
_SETTINGS = {
    "ini": (re.compile(r'(?m)^\[[\w. "-]+\]\r?\n[\w.-]+ *='), re.compile(r'\[.*\]\s*$|[\w."-]+ *=|\]|\s+\S')),
    "yaml": (re.compile(r"(?m)^[a-z][\w-]*:\r?\n +(?:- )?[\w-]+:"), re.compile(r"[a-z][\w.-]*:|---|- |\s+\S")),
}
_SAMPLE = 8000


class _Share:
    """How much of a text must look like a kind, for the text to be of it."""

    SETTINGS = 0.8  # Some values go on over several lines.
    ONE_LINE_COMMITS = 0.6  # The lines of a graph stand between them.
    STAMPED = 0.25  # A trace has many lines below one timestamp.
    CODE = 0.2  # Most statements have no keyword or bracket that gives them away.
    OUTPUT = 0.1  # Frames and verdicts are rare even in a run's output, but nothing else has them.
    SENTENCES = 0.5  # Of the characters...
    SENTENCES_WITH_HEADINGS = 0.2  # ...and less in a manual, which is full of lists and examples.


def extension_of(name: str) -> str:
    """The last one that says what the file holds. A name such as Makefile counts as one."""
    base = _ADDED.sub("", PurePath(name).name.lower()[-255:])
    if base == "cmakelists.txt":
        return "cmake"
    return base.rpartition(".")[2] if "." in base or base.endswith("file") else ""


def language_of(name: str, text: str) -> str | None:
    if language := _LANGUAGES.get(extension_of(name)):
        return language
    if interpreter := _INTERPRETER.match(text):
        return "javascript" if interpreter[4] else interpreter[1] or interpreter[2] or interpreter[3] or "bash"
    return None if extension_of(name) in _KINDS else _settings_format(text[:_SAMPLE])


def _settings_format(start: str) -> str | None:
    lines = [line for line in start.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    for language, (sign, usual_line) in _SETTINGS.items():
        if sign.search(start) and sum(bool(usual_line.match(line)) for line in lines) > _Share.SETTINGS * len(lines):
            return language
    return None


def kind_of(name: str, start: str) -> Kind:
    """`start` is the text, or at least its first few thousand characters."""
    start = start[:_SAMPLE].lstrip("\ufeff\r\n")
    named = _KINDS.get(extension_of(name))
    # `git log > history.log` and `git format-patch` both write commits.
    if named in (None, Kind.LOG, Kind.DIFF) and _COMMITS.match(start):
        return Kind.COMMITS
    return named or _by_content(start)


def _by_content(start: str) -> Kind:
    lines = [line[:400].rstrip() for line in start.split("\n") if line.strip()]
    if not lines:
        return Kind.PROSE

    def share(pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.match(line)) for line in lines) / len(lines)

    if start.startswith(("#!", "<?php", "<?xml")):
        return Kind.CODE
    if _JSON.match(start) and start.lstrip().startswith(("{", "[")):
        return Kind.JSON
    if (_DIFF.search(start) and _ONE_LINE_COMMIT.match(start)) or share(_ONE_LINE_COMMIT) > _Share.ONE_LINE_COMMITS:
        return Kind.COMMITS
    if _DIFF.match(start) or start.startswith(("diff -", "Index: ")):
        return Kind.DIFF
    if len(lines) > 2 and not _STAMPED.match(start) and dialects.of_table(lambda: io.StringIO(start, newline="")):
        return Kind.TABLE
    if share(_STAMPED) > _Share.STAMPED:
        return Kind.LOG
    if (share(_CODE_LINE) > _Share.CODE and "```" not in start) or _settings_format(start):
        return Kind.CODE
    if share(_OUTPUT_LINE) > _Share.OUTPUT:
        return Kind.LOG
    in_sentences = sum(len(line) for line in lines if _WORDS.search(line)) / sum(map(len, lines))
    least = _Share.SENTENCES_WITH_HEADINGS if share(_HEADING) else _Share.SENTENCES
    return Kind.PROSE if in_sentences > least else Kind.LOG
