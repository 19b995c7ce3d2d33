"""Finds the secrets that are known by the name they are given: DB_PASSWORD=…, "token": "…", --api-key ….

Source code gives the same names to variables and expressions. So the name, the syntax and the value each have a say.
"""

import re
from collections.abc import Iterator

from . import names
from .names import Secrecy
from .values import QUOTED, is_generated, is_jumble, is_secret

_SIGN = r"""(?:\\{0,7}["'])?\]?(?:: ?str(?:ing)?)?([ \t]{0,40}+(?:=>|:=|=(?![=~])|:(?!:))[ \t]{0,40}+|>)"""
_IS_NO_SECRET = r"(?<=[^\w-]key)[=:]|(?<=tokens)[=:] ?\d+\W"  # Logs are full of these.
_PATTERNS = (
    *((cue, rf"({cue}[\w-]{{0,40}}+)(?!{_IS_NO_SECRET}){_SIGN}") for cue in names.CUES),
    (" --", r" --([a-z][a-z-]{2,40}+)( )(?=[^\s-])"),
)
_NAME = re.compile(r"[\w-]*")
_QUOTED_NAME = re.compile(r"""[\w-]*+(?: [\w-]++){1,3}(?=["'])""")  # Backwards, as the other is.
_OPENS_A_GROUP = re.compile(r"[\[{|>#\r\n]")
_LONGEST_NAME = 80
_GLANCE = 200  # A value is judged by its start, so that a long line of names is not read again for each.

# It ends where the next parameter of a query or a connection string begins.
_BARE = re.compile(r"""(?P<value>(?:[^\s"'`\\&;,]|[&;,](?![\w.-]{1,40}=|amp;|[\s&"']|$)|\\(?![nrt"'\s\\]))++)""")
_NUMBER = re.compile(r"(?P<value>\d++)(?=\s*[,}])")
_ELEMENT = re.compile(r"(?P<value>[^<\r\n]++)")
_SCHEME = re.compile(r"""(?i)\[?\\{0,7}["']?(?:bearer|basic|token|apikey|bot|negotiate) (?P<value>[\w.~+/=:-]{6,})""")
_COOKIES = re.compile(r"""\[?\\{0,7}["']?[\w.-]{1,80}=(?P<value>[^\r\n"'\\]{8,})""")

_EXPRESSION = re.compile(
    r"[-&*!@$]*[A-Za-z_][\w.:?*>-]*(?:[(\[].*|<\w+>.*)|[(\[{].*|[A-Za-z_$]+(?:\??\.[A-Za-z_]\w*)+\W*"
)
_VARIABLE = re.compile(r"[A-Za-z_]+[)\]}:]*")
_TYPE_OR_VARIABLE = re.compile(r"str|string|bytes|int|bool|any|object|\w*(?:Str|String|Bytes|Any)|[A-Za-z]*_\w*")
_WORD_AND_NUMBER = re.compile(r"[A-Za-z]{4,}\d+\W?")
_SETTING_START = re.compile(r"(?:[\r\n]|\dZ )( *)(?:- )?[\w.]*\Z")
_SETTING_END = re.compile(r"[ \t]*(?:[\r\n]|$|#)")


def find(text: str, lower: str) -> Iterator[tuple[int, int]]:
    """`lower` is the text in lower case."""
    for cue, pattern in _PATTERNS:
        done = grouped = 0
        for found in re.finditer(pattern, lower) if cue in lower else ():
            if found.start() < done:
                continue
            (start, end), sign, at = found.span(1), found[2], found.end()
            before = ("\n" + text[:start]) if start < _LONGEST_NAME else text[start - _LONGEST_NAME : start]
            is_quoted = text[end] in "\"'\\"
            earlier = (is_quoted and _QUOTED_NAME.match(before[::-1])) or _NAME.match(before[::-1])
            start -= earlier.end() if earlier else 0
            name = text[start:end]
            if at >= grouped and _OPENS_A_GROUP.match(text, at) and (kind := names.kind_of_group(name)):
                from . import groups  # Its patterns are slow to compile, and seldom needed.

                spans, grouped = groups.find(text, start, at, name, kind)
                yield from spans
            if kind := names.kind_of(name, is_constant=" =" in sign):
                before = ("\n" + text[:start]) if start < _LONGEST_NAME else text[start - _LONGEST_NAME : start]
                form = _form_of_secret(text, at, before, name, sign, kind)
                if form and (value := form.match(text, at)):
                    yield value.span("value")
                    done = value.end()


def _form_of_secret(text: str, at: int, before: str, name: str, sign: str, kind: Secrecy) -> re.Pattern[str] | None:
    """The pattern that takes the value at that position, if it is a secret."""

    def glance(form: re.Pattern[str]) -> re.Match[str] | None:
        return form.match(text, at, at + _GLANCE)

    if kind is Secrecy.COOKIES:
        return _COOKIES if ":" in sign else None
    if sign == ">":
        found = glance(_ELEMENT) if before.endswith("<") else None
        is_closed = found and (text.startswith("</", found.end()) or len(found[0]) == _GLANCE)
        return _ELEMENT if found and is_closed and is_secret(found[0], kind) else None
    if found := glance(_SCHEME):
        return None if found["value"].isalpha() and found["value"].islower() else _SCHEME
    is_json = before.endswith(('"', "'")) and text[at - len(sign) - 1] in "\"'"
    if found := glance(QUOTED):
        # In input("Password: "), the quote ends a string, and begins none.
        ends_a_string = not is_json and re.match(r"[\s,)\]}+%;]|\.\w+\(", found["value"])
        is_whole = found["closed"] or found.end() == at + _GLANCE or is_generated(found["value"])
        return QUOTED if is_whole and not ends_a_string and is_secret(found["value"], kind) else None
    if is_json and (found := glance(_NUMBER)):
        return _NUMBER if is_secret(found[0], kind) else None
    if not (found := glance(_BARE)) or not is_secret(value := found[0], kind):
        return None
    is_environment = sign == "=" and name.isupper()
    # A generated password may have a bracket in it.
    if _EXPRESSION.fullmatch(value) and not is_jumble(value) and (not is_environment or value[-1] in "([])"):
        return None
    if is_environment or is_generated(value):
        return _BARE
    if sign == "=":  # Unless it is a keyword argument.
        is_argument = _VARIABLE.fullmatch(value) and (value[-1] in ")]}:" or text.startswith(",", found.end()))
        return None if is_argument else _BARE
    if sign == " ":  # Unless it is a sentence about the option, or its usage.
        return None if value.isalpha() and (len(value) < 8 or value.isupper()) else _BARE
    # A plain word is left. It counts on a line of its own in YAML, or unindented in an INI file, and not in prose.
    line = _SETTING_START.search(before)
    is_setting = line and (":" in sign or not line[1]) and _SETTING_END.match(text, found.end())
    if is_setting and not _TYPE_OR_VARIABLE.fullmatch(value):
        return _BARE
    return _BARE if _WORD_AND_NUMBER.fullmatch(value) else None
