"""A log as entries: a line with the trace or the further lines that belong to it."""

import re

from .passage import Passage
from .tiling import LINES, Opening, tile

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|FATAL|CRITICAL)\b"
# Dates have endless forms, but nearly all come with a time of day: "Tue 3 Mar 09:15:02", "[03/Mar/2026:09:15:02".
_TIME = r"[^\n:]{0,80}+(?<=\d):\d\d[:.,\] ]"
_DATE = r"\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[-/.]\w{2,3}[-/.]\d{2,4}\b|\d{8}[T -]\d{4}"
_SECONDS = r"\d{10}| *+\d++\.\d{3}"
STAMP = rf"(?:\[?(?:{_DATE}|{_SECONDS}|{_LEVEL})|(?=\S)(?:[^\n:]{{0,30}}+: ?)??{_TIME})"

# What a CI runner or `docker compose` puts before every line, those of a trace too.
_MARGIN = r"(?:\d{4}-\d\d-\d\dT[\d:.]++Z |[\w.-]++ ++\| )?+"
_REST = r"[^\n]*+(?:\n|\Z)"
_EXCEPTION = r"[\w.$]++(?:(?<=Error)|(?<=Exception)|(?<=Interrupt)|(?<=Exit)|(?<=\w)(?<!\d)(?=: ))"
_FURTHER = "|".join(
    [
        rf"[ \t]++File \"{_REST}(?:{_MARGIN}[ \t]{_REST})*+(?:{_MARGIN}{_EXCEPTION}{_REST})?",  # Python
        rf"[ \t]++(?!\[?(?:{_LEVEL}|{_DATE}|\d\d?:\d\d:)){_REST}",
        r"\r?\n",
        rf"(?:Traceback \(|Caused by|During handling of|The above exception|[Ss]tack (?:back)?trace:){_REST}",
        rf"(?:goroutine \d++ \[|#\d++ ++(?:/|0x|\{{main)){_REST}",  # Go; PHP and gdb
        rf"[\w.$]++(?:(?<=Error)|(?<=Exception)){_REST}(?={_MARGIN}[ \t]++at )",  # Java, JavaScript, C#
        rf"(?:created by |[\w./*()-]++(?<=[()])|[\w./*-]++\(){_REST}(?=\t/)",  # A frame of Go
    ]
)
# After a stamped line, the lines without a stamp are the rest of its message, or else a program's plain output.
_LONGEST_MESSAGE = 20
_ENTRY = re.compile(
    rf"(?={STAMP}){_REST}(?:{_MARGIN}(?:{_FURTHER}))*+"
    rf"(?:(?!{STAMP}|\{{\"|\Z){_REST}(?:{_MARGIN}(?:{_FURTHER}))*+){{0,{_LONGEST_MESSAGE}}}+"
    rf"|(?!\Z){_REST}(?:{_MARGIN}(?:{_FURTHER}))*+"
)


def split_log(text: str) -> list[Passage]:
    return tile(text, (Opening(entry.start()) for entry in _ENTRY.finditer(text)), LINES)
