r"""Rewrites a schema's patterns into the few forms that llama.cpp turns into a correct grammar.

Given `\d`, a lookahead or no anchors, it ignores the pattern or fails the request. It also matches the JSON text
and not the string, so its `.` takes the closing quote. What is left here is groups, counts, and brackets with every
character spelled out. What no grammar can say is loosened, and left to the validation of the reply.
"""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

_DATA_KEYWORDS = {"const", "enum", "default", "examples"}
_NAMING_KEYWORDS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_LENGTHS = {"shortest": "minLength", "longest": "maxLength"}
_MOST_REPEATS = 1000  # The engine refuses a count of 2,000.
_JSON_ESCAPES = {'"': r"\x22", "\\": r"\x5C", "\n": "n", "\r": "r", "\t": "t"}
_BACKSLASH = r"[\x5C]"
_SIGNS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_TOKEN = re.compile(
    r"""
      (?P<flags>   \(\?[ais]+\) )
    | (?P<look>    \(\?<?[=!] )
    | (?P<open>    \( (?: \?P<\w+> | \?> | \?(?P<scoped>[ais]*): | (?!\?) ) )
    | (?P<close>   \) )
    | (?P<bar>     \| )
    | (?P<start>   \^ | \\A )
    | (?P<end>     \$ | \\[Zz] )
    | (?P<edge>    \\[bB] )
    | (?P<repeat>  (?: (?P<sign>[*+?]) | \{(?!\}) (?P<least>[0-9]*) (?P<comma>,?) (?P<most>[0-9]*) \} ) [?+]? )
    | (?P<unknown> \(\? | \\[1-9] )
    | (?P<one>     \[\^?+\]?+ (?:\\.|[^\]\\])* \] | \\(?: x.. | u.{4} | U.{8} | N\{.*?\} | 0[0-7]{0,2} | . ) | . )
    """,
    re.VERBOSE | re.DOTALL,
)


class _NoGrammarError(Exception):
    """Such as a backreference."""


@dataclass(frozen=True)
class _Part:
    text: str = ""
    characters: tuple[str, ...] = ()
    """The text of each single character within it."""
    may_be_empty: bool = True
    at_start: bool = False
    at_end: bool = False


def for_grammar(schema: Any, *, holds_names: bool = False) -> Any:
    """A copy of the schema to generate under."""
    if isinstance(schema, list):
        return [for_grammar(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if holds_names:
        return {name: for_grammar(each) for name, each in schema.items()}
    copy = {
        keyword: value if keyword in _DATA_KEYWORDS else for_grammar(value, holds_names=keyword in _NAMING_KEYWORDS)
        for keyword, value in schema.items()
    }
    lengths = {name: copy[key] for name, key in _LENGTHS.items() if isinstance(copy.get(key), int)}
    if isinstance(copy.get("pattern"), str) and (pattern := rewrite(copy.pop("pattern"), **lengths)):
        copy["pattern"] = pattern
    return copy


def rewrite(pattern: str, shortest: int = 0, longest: int | None = None) -> str | None:
    """None if nothing of it can be kept."""
    try:
        re.compile(pattern)
        tokens = list(_TOKEN.finditer(pattern))
        # Beside a pattern the engine ignores the limits on length. For one repeated character they are its counts.
        if [token.lastgroup for token in tokens] == ["start", "one", "repeat", "end"]:
            least, most = _counts(tokens[2])
            least, most = max(least, shortest), min((n for n in (most, longest) if n is not None), default=None)
            if most is None or least <= most:
                return f"^({_repeat(_character(tokens[1][0], ''), least, most).text})$"
        choices = _choices(tokens[::-1], "")
    except (_NoGrammarError, re.error, RecursionError, OverflowError):
        return None
    anything = _repeat(_character(".", "s"), 0, None).text
    padded = (("" if each.at_start else anything) + each.text + ("" if each.at_end else anything) for each in choices)
    return f"^({'|'.join(padded)})$"


def _choices(tokens: list[re.Match[str]], flags: str) -> list[_Part]:
    """Takes tokens off the end of the list, up to the one that closes the group."""
    choices: list[list[_Part]] = [[]]
    while tokens and (token := tokens.pop()).lastgroup != "close":
        parts = choices[-1]
        match token.lastgroup:
            case "flags":
                flags += token[0].strip("(?)")
            case "look":
                _choices(tokens, flags)
                parts.append(_Part())
            case "open":
                parts.append(_either(_choices(tokens, flags + (token["scoped"] or ""))))
            case "bar":
                choices.append([])
            case "start" | "end" | "edge" as kind:
                parts.append(_Part(at_start=kind == "start", at_end=kind == "end"))
            case "repeat":
                parts.append(_repeat(parts.pop(), *_counts(token)))
            case "one":
                parts.append(_character(token[0], flags))
            case _:
                raise _NoGrammarError
    return [_in_order(parts) for parts in choices]


def _counts(token: re.Match[str]) -> tuple[int, int | None]:
    if token["sign"]:
        return _SIGNS[token["sign"]]
    most = token["most"] if token["comma"] else token["least"]
    return int(token["least"] or 0), int(most) if most else None


def _in_order(parts: Sequence[_Part]) -> _Part:
    return _Part(
        "".join(each.text for each in parts),
        tuple(character for each in parts for character in each.characters),
        all(each.may_be_empty for each in parts),
        any(each.at_start for each in parts),
        any(each.at_end for each in parts),
    )


def _either(parts: Sequence[_Part]) -> _Part:
    return _Part(
        f"({'|'.join(each.text for each in parts)})",
        tuple(character for each in parts for character in each.characters),
        any(each.may_be_empty for each in parts),
        all(each.at_start for each in parts),
        all(each.at_end for each in parts),
    )


def _repeat(part: _Part, least: int, most: int | None) -> _Part:
    if not part.characters or most == 0:
        return _Part()
    if part.may_be_empty and most != 1:  # The engine takes a loop that need not advance for left recursion.
        part, least, most = replace(part, text=f"({'|'.join(dict.fromkeys(part.characters))})"), 0, None
    # Always in braces: only then does the part get a rule of its own, and its counts not multiply with these.
    text = f"{part.text}{{{min(least, _MOST_REPEATS)},{most if most and most <= _MOST_REPEATS else ''}}}"
    if least:
        return replace(part, text=text)
    return _Part(text, part.characters)


@lru_cache(maxsize=256)
def _character(source: str, flags: str) -> _Part:
    """Python says which characters it stands for. In JSON Schema, `\\d` and `\\w` are ASCII."""
    is_literal = len(source) == 1 and source != "." and "i" not in flags
    matcher = re.compile(f"(?a{flags})(?:{re.escape(source) if is_literal else source})+")
    if is_literal:
        runs = [(ord(source), ord(source))] if source >= " " and source not in _JSON_ESCAPES else []
    else:
        runs = [(ord(run[0][0]), ord(run[0][-1])) for stretch in _unescaped() for run in matcher.finditer(stretch)]
    ranges = "".join(_spelled(first) + (f"-{_spelled(last)}" if last > first else "") for first, last in runs)
    escapes = "".join(letter for character, letter in _JSON_ESCAPES.items() if matcher.match(character))
    if not (ranges or escapes):
        raise _NoGrammarError
    forms = [f"[{ranges}]"] if ranges else []
    text = f"({'|'.join([*forms, f'{_BACKSLASH}[{escapes}]'])})" if escapes else forms[0]
    return _Part(text, (text,), may_be_empty=False)


@cache
def _unescaped() -> list[str]:
    """The characters that stand for themselves in a JSON string, in unbroken stretches."""
    stretches = ((0x20, 0x21), (0x23, 0x5B), (0x5D, 0xD7FF), (0xE000, sys.maxunicode))
    return ["".join(map(chr, range(first, last + 1))) for first, last in stretches]


def _spelled(code: int) -> str:
    character = chr(code)
    if code > 0xFFFF or (character.isascii() and character.isalnum()):
        return character
    return f"\\u{code:04X}"
