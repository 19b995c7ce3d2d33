"""What a name says about whether its value is a secret."""

import re
from enum import Enum, auto
from functools import lru_cache

CUES = "pass", "pwd", "secret", "token", "key", "auth", "credential", "cookie"
"""Every name that says anything holds one of these."""

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

# These are searched for in a name's words, in lower case with a space between them.
_SECRET = re.compile(
    r"(?:pass(?:word|wd| ?phrase)|secret|(?:api|access|secret|private|signing|encryption|master|account) ?key"
    r"|(?:access|auth|api|refresh|session|bearer|private|bot) ?token)\b"
)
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
    words = " ".join(_WORDS.findall(name)).lower()
    if _ONLY_ABOUT_ONE.search(words) or name.startswith(("test_", "Test")):
        return None
    if _SECRET.search(words) or name == "Pwd" or (name.isupper() and _SECRET_IN_CAPITALS.search(words)):
        return Secrecy.SECRET
    if name.isupper() and name.endswith("TOKEN"):
        return Secrecy.PERHAPS if is_constant else Secrecy.SECRET
    if _PERHAPS.search(words) or (name.isupper() and _PERHAPS_IN_CAPITALS.search(words)):
        return Secrecy.PERHAPS
    return Secrecy.COOKIES if words in ("cookie", "set cookie", "http cookie") else None
