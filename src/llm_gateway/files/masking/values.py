"""What a value's look says about whether it is a secret."""

import re

from .names import Secrecy

QUOTED = re.compile(r"""[bru]?(\\{0,7}["'`])(?P<value>(?:(?!\1)(?:\\.|[^\r\n]))*+)(?P<closed>\1)?""")

_STAND_IN = re.compile(
    r"""
    \W* | x{3,} | \d{1,3} | --[a-z-]+  # blank, hidden already, a count or an option
    | \$[{(].* | \$[A-Z_][A-Z_\d]* | \$[a-z_]+ | \$\d | \$env:.* | %\w+%      # a variable of a shell
    | \{\{.* | \#?\{[\w.\[\]!:()'"]*\}?\W* | %(?:\(\w+\))?[srvq]\W*            # a hole in a template
    | <[\w\ -]*>? | \[[a-z\ ]*\]? | \W*(?:redacted|masked|hidden|filtered)\W*
    | true | false | yes | no | on | off | none | null | nil | undefined | required | optional | inherit | empty
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PLACE = re.compile(r"[.~]*/[a-z_./-]+|\w+://.*")
_WORD = re.compile(r"[A-Za-z0-9]{4,}")
_NAMES = re.compile(
    r"""
    (?: (?: [A-Za-z][a-z]{1,18}+(?![a-z]) | [A-Z]{2,}+(?![a-z])  # a word
          | [A-Z]{1,6}(?=[A-Z][a-z]{3}) | (?<=[a-z]{3})[A-Z]$    # the capitals of HTTPServer and TokenT
        ) (?:\d{1,3}+(?![A-Za-z]))?
      | [_./:-]
    )++
    """,
    re.VERBOSE,
)


def is_secret(value: str, kind: Secrecy) -> bool:
    """Given what its name says."""
    if is_stand_in(value) or _PLACE.fullmatch(value):
        return False
    return kind is Secrecy.SECRET or is_generated(value)


def is_stand_in(value: str) -> bool:
    """It stands where a secret would, and tells the reader that there is none, or where it comes from."""
    return bool(_STAND_IN.fullmatch(value))


def is_generated(value: str) -> bool:
    """It is neither a number, nor a phrase, nor a name made of words."""
    if len(value) < 8 or " " in value or not any(map(str.isalpha, value)) or _NAMES.fullmatch(value):
        return False
    return any(map(str.isdigit, value)) or (len(value) >= 12 and is_jumble(value))


def is_jumble(value: str) -> bool:
    """It mixes capitals, small letters and digits as no name does."""
    return any(not (word.islower() or word.isdigit() or _NAMES.fullmatch(word)) for word in _WORD.findall(value))
