"""Finds the secrets in a list, a map or a block of lines that has a secret's name: `"api_keys": ["…", "…"]`."""

import re

from . import names
from .keys import Span
from .names import Secrecy
from .values import is_secret

_ITEM = (
    r"""(?:(?P<quote>\\{0,7}["'])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\r\n]))*+)(?P=quote)"""
    r"""|(?P<bare>[^\s"'\\,:()\[\]{}]++))"""
)
_IN_BRACKETS = re.compile(
    rf"(?:[\s,]|\\n|(?:#|//) .*)*+(?:(?P<opens>[\[{{])|(?P<closes>[\]}}])"
    rf"|{_ITEM}(?:(?P<is_key> ?(?::|=>?))|(?=(?:\s|\\n)*+(?:[,\]}}]|# |// ))))"
)
_BLOCK = re.compile(r"(?P<is_text>[|>][+-]?)?[ \t]*(?:#.*)?\r?(?=\n)")
_MARGIN = re.compile(r"\n( *(?:- )?)[\w.\"'-]*\Z")
_LINE = re.compile(r"\n(?P<margin> *)(?P<text>[^\r\n]*)\r?")
_ENTRY = re.compile(rf"(?=- |[\w.-]+: )(?:- +)?(?:(?P<key>[\w.-]+): +)?{_ITEM}[ \t]*(?:#.*)?")
_LONGEST_MARGIN, _LONGEST_ITEM = 200, 8000


def find(text: str, start: int, at: int, name: str, kind: Secrecy) -> tuple[list[Span], int]:
    """Also how far it has read. The name begins at `start`, and its value at `at`."""
    if text.startswith(("[", "{"), at):
        return _in_brackets(text, at, name, kind)
    before = "\n" * (start < _LONGEST_MARGIN) + text[max(0, start - _LONGEST_MARGIN) : start]
    if (block := _BLOCK.match(text, at)) and (margin := _MARGIN.search(before)):
        return _below(text, block, len(margin[1]), name, kind)
    return [], at


def _in_brackets(text: str, at: int, name: str, kind: Secrecy) -> tuple[list[Span], int]:
    """It ends where the text stops being data."""
    spans, depth, key = list[Span](), 0, ""
    is_code = "=" in text[at - 2 : at]
    while found := _IN_BRACKETS.match(text, at, at + _LONGEST_ITEM):
        at, part = found.end(), "bare" if found["bare"] else "quoted"
        if found["opens"] or found["closes"]:
            if not (depth := depth + (1 if found["opens"] else -1)):
                break
        elif found["is_key"]:
            key = found[part]
        elif _is_hidden(found[part], name, key, Secrecy.PERHAPS if is_code and found["bare"] else kind):
            spans.append(found.span(part))
    return spans, at


def _below(text: str, block: re.Match[str], margin: int, name: str, kind: Secrecy) -> tuple[list[Span], int]:
    """YAML: the lines that are indented further, and the items of a list, which need not be."""
    spans, at = list[Span](), block.end()
    while line := _LINE.match(text, at):
        if line["text"] and len(line["margin"]) + line["text"].startswith("- ") <= margin:
            break
        if block["is_text"]:
            spans += [line.span("text")] * is_secret(line["text"], kind)
        elif entry := _ENTRY.fullmatch(text, *line.span("text")):
            part = "bare" if entry["bare"] else "quoted"
            spans += [entry.span(part)] * _is_hidden(entry[part], name, entry["key"] or "", kind)
        elif line["text"].endswith(":"):  # What is nested deeper is judged by its own name.
            break
        at = line.end()
    return spans, at


def _is_hidden(item: str, name: str, key: str, kind: Secrecy) -> bool:
    """A phrase is a message, as in `"password": ["is too short"]`, and a key such as `type` only describes."""
    return " " not in item and not names.is_about_one(f"{name} {key}") and is_secret(item, kind)
