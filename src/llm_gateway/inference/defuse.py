"""Keeps text as text.

llama-server parses control tokens wherever they stand in a prompt, so a file that holds `<|im_end|>` could
end the user's turn. A zero-width space after the first character makes it ordinary text.
"""

import re

_SPACE = "\u200b"
_NAMES = (
    "s|bos|eos|pad|unk|mask|think|unused\\d+|(?:start|end)_of_\\w+|__media_\\w*|__image__|tool_(?:call|response)"
    "|repo_?name|file_sep|filename|gh_stars|empty_output|(?:issue|jupyter|fim)_\\w+"
)
_TAIL = rf"[|｜]|\w{{1,40}}\|>|/?(?:{_NAMES})>"
_MISTRAL = r"/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|THINK)\]"
_ARMED = re.compile(rf"<(?={_TAIL})|\[(?={_MISTRAL})")
_DEFUSED = re.compile(rf"(?<=<){_SPACE}(?={_TAIL})|(?<=\[){_SPACE}(?={_MISTRAL})")
_UNSENDABLE = re.compile("[\0\ud800-\udfff]")


def defuse(text: str) -> str:
    """NUL and lone surrogates become U+FFFD: the engine's JSON parser rejects the latter."""
    return _ARMED.sub(rf"\g<0>{_SPACE}", _UNSENDABLE.sub("\ufffd", text))


def restore(text: str) -> str:
    """Take the space out again where a model has copied it into its answer."""
    return _DEFUSED.sub("", text) if _SPACE in text else text
