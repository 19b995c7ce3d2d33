"""What in a message is its place, its values and its kind."""

import re
from functools import lru_cache

_PLACE = re.compile(
    r"""(?<![\w./\\@+~-])((?:[A-Z]:)?[\w./\\@+~-]++)(?<=[A-Za-z])(?::\[?|",\ line\ |\(|:line\ |\ line\ )(\d+)
    (?:[:,]\d+)?[)\]]?""",
    re.VERBOSE,
)
_LIBRARY = re.compile(
    r"""site-packages|dist-packages|node_modules|/lib/python\d|<frozen\ |\bnode:|/rustc/|\.cargo/registry|/gems/
    |/vendor/|/pkg/mod/|/go[\d.-]*/src/(?:runtime|testing|reflect|time|sync|internal)/|\b_testmain\.go|/src/(?:runtime|testing)/|/usr/(?:include|lib)/
    |^\s*at\ (?:java|jdk|sun|kotlin|scala|junit|System|Microsoft|Xunit|NUnit
        |org\.(?:junit|opentest4j|apache\.maven|gradle|assertj|hamcrest|testng|springframework))[./]
    |^\s*\d+:\ +<?(?:core|std|alloc|__rustc|rust_begin|fn\(\))|^(?:created\ by\ )?(?:testing|runtime)\.|^panic\(
    |^\s*at\ .*\(<anonymous>\)$""",
    re.VERBOSE,
)
_WHOLE_NUMBER = re.compile(r"(?<!\w)-?(?:0x[0-9a-f]+|(?=[a-f]*\d)[0-9a-f-]{8,}\b|\d[\d.]*)")
_DIGITS = re.compile(r"-?(?:0x[0-9a-f]+|\d[\d.]*)")
_QUOTED = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|`[^`']*[`']|‘[^’]*’""")
_CODE_NAME = re.compile(r"(?<![\w.])(?=[^\W_]*+[_.(]|[a-z]+[A-Z])[\w.]++(?<!Error)")
_PLAIN_WORD = re.compile(r"(?<![\w./\\-])[^\W\d_]{2,}(?![\w/\\(-]|\.\w)")
_KIND_WORDS = 4
_REMEMBERED_FRAMES = 1024  # Most frames are the same in every trace.


@lru_cache(_REMEMBERED_FRAMES)
def place(line: str) -> str:
    """Its first `file:line`, from any of the forms that tools give it. A host and its port are none."""
    for found in _PLACE.finditer(line):
        if "." in found[1] and not found[1].startswith("//"):
            return f"{found[1]}:{found[2]}"
        if line.endswith("file:", 0, found.start()):
            return f"{found[1][2:]}:{found[2]}"
    return ""


@lru_cache(_REMEMBERED_FRAMES)
def is_library(line: str) -> bool:
    """It is a frame in code that is not the user's."""
    return bool(_LIBRARY.search(line))


def is_own_place(line: str) -> bool:
    return bool(place(line)) and not is_library(line)


def without_places(text: str) -> str:
    return _PLACE.sub("", text)


def without_numbers(text: str) -> str:
    """Digits in a name stay: `utf8` is not `utf16`."""
    return " ".join(_WHOLE_NUMBER.sub("0", text).split())


def without_strings(text: str) -> str:
    return _QUOTED.sub("''", text)


def without_values(text: str) -> str:
    return without_numbers(without_strings(text))


def without_digits(text: str) -> str:
    return _DIGITS.sub("0", text)


def without_names(text: str) -> str:
    """Those of functions and variables, as far as their look tells."""
    return _CODE_NAME.sub("", text)


def kind(message: str) -> str:
    """Its first plain words. A thousand errors of one kind must not bury a single one of another."""
    words = _PLAIN_WORD.findall(without_strings(message[:200]))
    return " ".join([word for word in words if word.lower() != "error"][:_KIND_WORDS])
