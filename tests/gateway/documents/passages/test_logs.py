import pytest

from llm_gateway.documents.passages import Kind, split

STAMPS = ["2026-03-01 09:15:02,114 ", "Tue Mar  3 09:15:02 ", "[Tue Mar 03 09:15:02.1 2026] ", "1772356502 ", ""]
STAMPS += ["[   12.345678] ", "I0301 09:15:02.1 ", "10.0.0.1 - - [03/Mar/2026:09:15:02 +0000] ", "3月1日 9:15:02 "]
TRACES = [
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\nshop.Closed: no till\n',
    "java.io.IOException: no till\n\tat a.B.c(B.java:1)\nCaused by: a.Closed\n\t... 3 more\n",
    "\ngoroutine 1 [running]:\nmain.(*Till).Open(0x0)\n\t/src/till.go:9 +0x1d\n",
]


def pieces(text):
    return [text[found.start : found.end] for found in split(text, "-", Kind.LOG)]


@pytest.mark.parametrize("trace", TRACES)
@pytest.mark.parametrize("stamp", STAMPS)
def test_an_entry_keeps_its_trace_whatever_its_stamp(stamp, trace):
    entries = [f"{stamp}started\n", f"{stamp}failed\n{trace}", f"{stamp}stopped"]
    assert pieces("".join(entries)) == entries


@pytest.mark.parametrize("margin", ["2026-03-01T09:15:02.1234567Z ", "web-1  | "])
def test_a_trace_is_kept_behind_a_margin_on_every_line(margin):
    entries = ["started\n", f"failed\n{TRACES[0]}", " INFO stopped\n"]
    entries = ["".join(margin + line for line in entry.splitlines(keepends=True)) for entry in entries]
    assert pieces("".join(entries)) == entries


def test_a_message_of_several_lines_is_one_entry():
    entries = ["09:15:02 slow query:\nSELECT 1\nFROM tills\n", "09:15:03 done\n"]
    assert pieces("".join(entries)) == entries
