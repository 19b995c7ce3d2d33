"""The definitions in code that has no grammar here or doesn't parse, and the sections of settings files."""

import re
from collections.abc import Callable

from .passage import Declared
from .tiling import LINES, line_starts

_KEYWORDS = {
    "function": "def defp defmacro defn defun fn fun func function sub proc procedure subroutine macro rpc",
    "class": "class struct object record contract message service",
    "interface": "interface trait protocol",
    "enum": "enum",
    "type": "type newtype",
    "module": "module defmodule",
    "implementation": "impl extension",
}
_KINDS = {word: kind for kind, words in _KEYWORDS.items() for word in words.split()}
_MODIFIERS = (
    r"(?:(?:export|default|public|private|protected|internal|static|final|abstract|async|pub(?:\(\w+\))?|local|open"
    r"|override|sealed|data|case|inline|unsafe|suspend|partial) ){0,5}"
)
_HEADS = [
    re.compile(
        rf"\(?{_MODIFIERS}(?P<word>{'|'.join(_KINDS)}) (?:\([^()]*\) |self\.)?"
        r"(?P<name>[^\W\d][\w.?!-]*+)(?:\s*(?:[(<\[{:=;,]|$)| (?:do|extends|implements|struct|interface|for|where)\b)"
    ),
    re.compile(  # "static int parse(char *line) {"
        r"(?!(?:if|else|for|foreach|while|switch|catch|return|new|do|try|with|using|await|match|when|case)\b)"
        r"(?:[\w:<>\[\],?*&]++ [*&]*+){0,8}(?P<name>[A-Za-z_][\w:~]*+) ?\([^;\"'=]*\)[\w ,:<>\[\]]*+\{$"
    ),
    re.compile(r"(?P<name>[\w.]++) ?(?:<-|=) ?function\b"),  # R, Lua
    re.compile(
        r"create (?:or replace )?(?P<word>table|view|function|procedure|trigger|type) (?:if not exists )?"
        r"[\"`]?(?P<name>[\w.]+)",
        re.IGNORECASE,
    ),
]
_CONSTANT = re.compile(r"(?:export )?(?:const )?(?P<name>_?[A-Z][A-Z\d_]++)(?:: [^=]++| ?[:?]?)=(?!=)")
_KEY = re.compile(r"""(?P<name>[\w"'./$][^:#]{0,100}+):(?: |$)|- (?:name|id): (?P<item>.{1,100})""")
_SECTION = re.compile(r"\n\[\[?(?P<name>[^\[\]\n,]{1,200})\]\]?[ \t\r]*(?:[#;].*)?$", re.MULTILINE)
_LINE = re.compile(r"^([ \t]*+)(\S.{0,300}+).*\n?", re.MULTILINE)
_LONE_BRACE = re.compile(r"[ \t]*+\{[ \t\r]*+\n")
_CLOSER = re.compile(r"[})\]]|(?:end|fi|done|esac)\b", re.IGNORECASE)
_DEEPEST = 16

_Head = tuple[str, str] | None


def by_indentation(text: str) -> list[Declared]:
    return _blocks(text, _definition)


def yaml_sections(text: str) -> list[Declared]:
    """The outermost keys, and the keys with a block of their own inside one that is too long for a passage."""
    sections = []
    whole_until = 0
    for block in _blocks(text, _key):
        is_outermost = block.start == block.named_at
        if block.start >= whole_until and (is_outermost or text.count("\n", block.start, block.end - 1)):
            sections.append(block)
            if block.end - block.start <= LINES.piece:
                whole_until = block.end
    return sections


def bracketed_sections(text: str) -> list[Declared]:
    """Those of TOML and INI. Each ends with its last setting, so that a comment goes with the section below it."""
    headers = list(line_starts(_SECTION, text))
    sections = []
    for header, limit in zip(headers, [*(header.start() for header in headers), len(text)][1:], strict=True):
        lines = _LINE.finditer(text, header.start(), limit)
        end = max(line.end() for line in lines if not line[2].startswith(("#", ";")))
        sections.append(Declared(header.start(), end, header.start(), header["name"].strip(), "section"))
    return sections


def _definition(line: str, indent: int) -> _Head:
    for pattern in _HEADS:
        if head := pattern.match(line):
            word = (head.groupdict().get("word") or "function").lower()
            return head["name"], _KINDS.get(word, word)
    return (constant["name"], "constant") if not indent and (constant := _CONSTANT.match(line)) else None


def _key(line: str, indent: int) -> _Head:
    return ((key["name"] or key["item"]).strip("\"' "), "section") if (key := _KEY.match(line)) else None


def _blocks(text: str, head_of: Callable[[str, int], _Head]) -> list[Declared]:
    """A block runs from its head to the next line that is indented no further, or through it if that closes it."""
    found: list[Declared] = []
    open_blocks: list[tuple[int, int]] = []
    end = 0
    for line in _LINE.finditer(text):
        indent, words = len(line[1]), line[2].rstrip()
        if words.startswith(("#", "//", "/*", "* ", "*/", "-- ")):
            continue
        while open_blocks and indent <= open_blocks[-1][0]:
            own_indent, index = open_blocks[-1]
            if indent == own_indent:
                is_item = words.startswith("- ") and not text.startswith("- ", found[index].named_at)
                if is_item or words == "{" or _CLOSER.match(words):
                    break
            found[index] = found[index]._replace(end=end)
            open_blocks.pop()
        end = line.end()
        if words.endswith(")") and _LONE_BRACE.match(text, end):
            words += " {"
        if len(open_blocks) < _DEEPEST and (head := head_of(words, indent)):
            open_blocks.append((indent, len(found)))
            found.append(Declared(line.start(), end, line.start(2), *head))
    for _, index in open_blocks:
        found[index] = found[index]._replace(end=end)
    return found
