"""What a name says about whether its value is a secret."""

import re
from enum import Enum, auto
from functools import lru_cache

CUES = "pass", "pwd", "secret", "token", "key", "auth", "credential", "cookie"
"""Every name that says anything holds one of these."""

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

# These are searched for in a name's words, in lower case with a space between them.
_SECRET = re.compile(
    r"(?:pass(?:word|wd| ?phrase)s?|secret|(?:api|access|secret|private|signing|encryption|master|account) ?keys?"
    r"|(?:access|auth|api|refresh|session|bearer|private|bot) ?tokens?)\b"
)
_ENDS_IN_ONE = re.compile(f"{_SECRET.pattern}$")
_TOPIC = re.compile(r"\b(?:forgot\w*|lost|reset|change|update|recover|wrong|invalid|expired|need|no|my|your|the|a)\b")
_SECRET_IN_CAPITALS = re.compile(r"secret|. (?:pass|pwd)$")
_PERHAPS = re.compile(r"token\b|(?:\bpwd|. pass|\bauth|authorization|credentials?|(?:subscription|client|app) key)$")
_PERHAPS_IN_CAPITALS = re.compile(r"(?<!cache)(?<!public)(?<!gpg)(?<!primary)(?<!idempotency) key$")
_ONLY_ABOUT_ONE = re.compile(
    r" (?:names?|id|arn|ref|file|path|dir|ur[il]|endpoint|type|kind|state|mode|method|format|field|header|label"
    r"|prompt|hint|description|placeholder|title|help|strength|hashers?|validators?|attempts|age|status"
    r"|message|msg|error|exception|prefix|pattern|re|regex|len|length|size|count|limit|ttl|timeout|expiry|at|in"
    r"|seconds|minutes|days|version|env|var|enabled|required|policy|provider|manager|source|stdin|failed|passed)$"
    r"|(?:page|continuation|cancellation) token"
)


class Secrecy(Enum):
    SECRET = auto()
    PERHAPS = auto()
    """Only if the value looks generated."""
    COOKIES = auto()


@lru_cache(4096)
def kind_of(name: str, *, is_constant: bool) -> Secrecy | None:
    """`is_constant` is for a name that is set as in source code, where most tokens are a parser's."""
    words = _words(name)
    if is_about_one(name) or name.startswith(("test_", "Test")):
        return None
    if _SECRET.search(words) or name == "Pwd" or (name.isupper() and _SECRET_IN_CAPITALS.search(words)):
        return Secrecy.SECRET
    if name.isupper() and name.endswith("TOKEN"):
        return Secrecy.PERHAPS if is_constant else Secrecy.SECRET
    if _PERHAPS.search(words) or (name.isupper() and _PERHAPS_IN_CAPITALS.search(words)):
        return Secrecy.PERHAPS
    return Secrecy.COOKIES if words in ("cookie", "set cookie", "http cookie") else None


def kind_of_group(name: str) -> Secrecy | None:
    """For a list or a map. Those called `secrets` or `tokens` mostly hold names and words."""
    kind = kind_of(name, is_constant=False)
    if kind is None and name.endswith(("s", "S")) and kind_of(name[:-1], is_constant=False):
        return Secrecy.PERHAPS
    return None if kind is Secrecy.COOKIES else kind


def has_cue(text: str) -> bool:
    return any(map(text.lower().__contains__, CUES))


def is_about_one(name: str) -> bool:
    """As `password_hint` and `token type` are."""
    return bool(_ONLY_ABOUT_ONE.search(_words(name)))


def is_outright(name: str) -> bool:
    """It is what a secret is called, and no topic such as `forgot my password` or `password_reset`."""
    if kind_of(name, is_constant=False) is not Secrecy.SECRET or _TOPIC.search(words := _words(name)):
        return False
    return (name.isupper() and " " not in name) or (len(name.split()) <= 3 and bool(_ENDS_IN_ONE.search(words)))


def _words(name: str) -> str:
    return " ".join(_WORDS.findall(name)).lower()
