"""Mining a log's patterns."""

import random
import string
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llm_gateway.evidence.overview import values
from llm_gateway.evidence.overview.logs import mining, words
from llm_gateway.evidence.overview.logs.outcomes import Severity

NAMES = ["ada", "bo", "cy", "dee", "eli", "flo", "gus"]


def mined(lines):
    miner = mining.Miner()
    for start in range(0, len(lines), 50):
        miner.add(start + 1, "\n".join(lines[start : start + 50]))
    return miner, miner.patterns()


def jumble(dice, count):
    return " ".join("".join(dice.choices(string.ascii_lowercase, k=8)) for _ in range(count))


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        ("web1 sshd[{n}]: {} password for {name} from 192.0.2.{n}", "Accepted", "Failed"),
        ('192.0.2.{n} - - [04/Mar/2031:05:06:07 +0000] "GET /a?u={name} HTTP/1.1" {} {n} "-" "x (y; z)"', "200", "503"),
        ("[GIN] 2031/03/04 - 05:06:07 | {} | {n}ms | 192.0.2.1 | GET /{name}", "200", "500"),
        ('{{"level":"{}","msg":"charge","user":"{name}","n":{n}}}', "info", "error"),
        ('{{"level":{},"msg":"charge","user":"{name}"}}', "30", "50"),
        ("job={name} took={n}ms exit={}", "0", "137"),
        ("suite {name}: {n} passed, {} failed", "0", "2"),
        ("{}0304 05:06:07.123456 {n} sync.go:12] pod {name}", "I", "E"),
        ("[Tue Mar 04 05:06:07.1 2031] [core:{}] [pid {n}] child {name}", "notice", "error"),
        ("upload of {name} part {n}:{}", "OK", "FAILED"),
    ],
)
def test_one_failure_is_kept_apart_from_the_successes_that_it_resembles(form, good, bad):
    lines = [form.format(bad if n == 77 else good, n=n, name=NAMES[n % 7]) for n in range(1, 200)]
    _, patterns = mined(lines)
    assert [(each.count, each.verdict.severity) for each in patterns] == [(198, Severity.OTHER), (1, Severity.ERROR)]
    assert patterns[1].line == 77


def test_a_few_different_words_are_different_messages_in_any_language():
    _, patterns = mined(["Sicherung 7 von srv1 erfolgreich"] * 50 + ["Sicherung 8 von srv1 fehlgeschlagen"])
    assert [each.count for each in patterns] == [50, 1]


@pytest.mark.parametrize(
    "line",
    ["built with 0 errors", "set timeout=30", "copied src/errors.py", "a.py::test_error PASSED", "done, error: null"],
)
def test_a_word_of_failure_alone_makes_no_error(line):
    assert mined([line])[1][0].verdict.severity is Severity.OTHER


def test_frames_are_counted_and_exceptions_are_patterns():
    java = ["java.io.IOException: Stream closed", "\tat a.B.c(B.java:12)", "\t... 3 more"]
    python = ['  File "a.py", line 3, in f', "    raise KeyError(k)", "KeyError: 7"]
    miner, patterns = mined((java + python) * 5)
    assert miner.frames == 20
    assert [(each.line, each.count, each.verdict.severity) for each in patterns] == [(1, 5, 0), (6, 5, 0)]


def test_an_address_is_counted_once_a_line_whatever_its_port_or_pattern():
    lines = [f"ERROR client 192.0.2.9:{4000 + n} denied, from 192.0.2.9" for n in range(3)]
    lines += ["ERROR no route to /192.0.2.9", "ERROR reset by [2001:db8::7]:443", "INFO served 192.0.2.9"]
    assert mined(lines)[0].addresses.counts == {"192.0.2.9": 4, "2001:db8::7": 1}


def test_noise_past_the_limit_drives_out_no_error_and_no_line_goes_uncounted(monkeypatch):
    monkeypatch.setattr(mining, "MOST_PATTERNS", 100)
    dice = random.Random(1)
    lines = [f"INFO {jumble(dice, 5)}" for _ in range(2000)] + ["INFO heartbeat"] * 30
    lines[900] = "ERROR the disk is gone"
    miner, patterns = mined(lines)
    assert len(patterns) <= 100
    assert sum(each.count for each in patterns) + miner.forgotten.total() == len(lines)
    assert [(each.line, each.is_exact) for each in patterns if each.verdict.severity is Severity.ERROR] == [(901, True)]
    assert (patterns[0].message, patterns[0].is_exact) == ("INFO heartbeat", False)


def test_values_are_exact_when_a_word_turns_out_to_vary_midway(monkeypatch):
    monkeypatch.setattr(mining, "MOST_PATTERNS", 100)
    monkeypatch.setattr(mining, "_BATCH_CHARS", 500)
    dice = random.Random(2)
    users = ["root"] * 200 + [dice.choice(["root", jumble(dice, 1)]) for _ in range(1000)]
    _, [pattern] = mined([f"Invalid user {user} tried a key" for user in users])
    pattern.settle()
    assert pattern.is_exact
    assert pattern.columns[2].counts == Counter(users)


def test_a_count_that_may_have_lost_some_is_marked():
    counts = values.ValueCounts("aaab")
    counts.forget(1)
    counts.counts.update("abb")
    assert counts.listing() == '"a" 4×, "b" ≥2×, and many more'


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*NAMES, *' :="/é\u2003', "12", "f3", "error", "exit "])).map("".join)))
def test_every_line_with_a_word_is_in_one_pattern_that_can_be_shown(lines):
    _, patterns = mined(lines)
    assert sum(each.count for each in patterns) == sum(bool(words.spaced(line).split()) for line in lines)
    for each in patterns:
        marks = {at: "\x01" for at, word in enumerate(each.template) if word is None}
        assert words.filled(each.message, marks).count("\x01") == len(marks)


def test_a_zero_that_is_a_name_denies_no_failure():
    _, patterns = mined(["node 0 failed", "12 passed 0 failed"])
    assert [each.verdict.severity for each in patterns] == [Severity.ERROR, Severity.OTHER]
