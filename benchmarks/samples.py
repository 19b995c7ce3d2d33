"""Made-up inputs of any size. Each seed gives another, so that nothing can be answered from a cache."""

import csv
import random
import textwrap
from collections.abc import Iterator
from pathlib import Path

LABELS = ["delay", "damage", "praise"]

_WHO = ["The keeper", "A pilot", "The night crew", "Our surveyor", "The ferry's mate", "A customs officer"]
_DID = ["inspected", "repainted", "measured", "reported", "moved", "asked about", "photographed", "repaired"]
_WHAT = ["the north crane", "a mooring line", "the fuel barge", "the tide gauge", "two buoys", "the old slipway"]
_WHEN = ["before dawn", "after the storm", "at low water", "during the strike", "in thick fog", "on the last shift"]
_NEWS = ["arrived a week late", "came with a cracked lid", "was packed with great care", "is still not here"]
_GOODS = ["kettle", "lantern", "compass", "teapot", "barometer", "flask", "radio", "toolbox"]
_PAGE_LINES = 50


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choice(words) for words in (_WHO, _DID, _WHAT, _WHEN)) + "."


def prose(size: int, seed: int) -> str:
    rng = random.Random(seed)
    return _filled(size, iter(lambda: " ".join(sentence(rng) for _ in range(2)) + "\n\n", None))


def log(size: int, seed: int) -> str:
    rng = random.Random(seed)

    def lines() -> Iterator[str]:
        for tick in range(size):
            level = rng.choices(["INFO", "WARN", "ERROR"], [200, 5, 1])[0]
            time = f"2026-05-04T{tick // 3600 % 24:02}:{tick // 60 % 60:02}:{tick % 60:02}Z"
            yield f"{time} {level} berth={rng.randrange(40)} job={rng.getrandbits(32):08x} {sentence(rng)}\n"

    return _filled(size, lines())


def failing_tests(size: int, seed: int) -> tuple[str, str]:
    """What pytest prints when one test fails, and its cause, which only the middle holds."""
    cause = f"LookupError: no berth is free for vessel V{seed}"
    failure = (
        f"{' FAILURES ':=^80}\n{' test_docking ':_^80}\n"
        f"tests/test_port.py:31: in test_docking\n    port.dock(vessel)\nport.py:88: in dock\n"
        f"    raise LookupError(message)\nE   {cause}\n{' Captured stdout call ':-^80}\n"
    )
    passed = _filled(size // 2, (f"tests/test_port.py::test_tide[{seed}-{n}] PASSED\n" for n in range(size)))
    end = f" 1 failed, {passed.count('PASSED')} passed in 9.12s "
    return f"{' test session starts ':=^80}\n{passed}{failure}{log(size // 2, seed)}{end:=^80}\n", cause


def write_messages(path: Path, count: int, seed: int) -> list[dict[str, str]]:
    """A CSV file, in which no two texts are the same. Returns its rows."""
    rng = random.Random(seed)
    rows = [
        {"id": str(n), "text": f"Order {seed}-{n}: the {rng.choice(_GOODS)} {rng.choice(_NEWS)}."} for n in range(count)
    ]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["id", "text"])
        writer.writeheader()
        writer.writerows(rows)
    return rows


def pages(count: int, seed: int) -> list[str]:
    """The content streams of a PDF of prose."""
    texts = (textwrap.wrap(prose(80 * _PAGE_LINES, seed * count + page), 90) for page in range(count))
    return ["BT /F 10 Tf 14 TL 40 770 Td " + " ".join(f"({line}) '" for line in lines) + " ET" for lines in texts]


def _filled(size: int, pieces: Iterator[str]) -> str:
    taken = []
    while size > 0:
        taken.append(next(pieces))
        size -= len(taken[-1])
    return "".join(taken)
