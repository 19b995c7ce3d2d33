"""How much of each answer is shown, and for code, how often the right function is."""

import re
from pathlib import Path
from statistics import mean, median

from . import cases
from .checkout import Checkout, Output

_STRETCH = 24  # Characters: too many to match by chance.


async def measure(checkout: Checkout, folder: Path, count: int | None) -> None:
    asked = cases.read(folder)[:count]
    async with checkout.window(folder / "corpus") as ask:
        results = [(case, await ask(case.question)) for case in asked]
    figures = [f"recall {mean(_recall(*result) for result in results):.3f}"]
    if asked[0].lines:
        figures.append(f"right function shown {mean(_shows_function(*result) for result in results):.2f}")
        touched = (not output.cited(case.path).isdisjoint(case.lines) for case, output in results)
        figures.append(f"any line of it {mean(touched):.2f}")
    figures.append(f"median {median(len(output.text) for _, output in results):,.0f} characters")
    figures.append(f"{median(output.seconds for _, output in results):.2f} s")
    print(f"{folder.parent.name}/{folder.name}, {len(asked)} questions: {', '.join(figures)}")


def _recall(case: cases.Case, output: Output) -> float:
    shown = re.sub(r"(?m)^\S+?:\d+[:-]|\s", "", output.text)
    found = []
    for answer in (re.sub(r"\s", "", answer) for answer in case.answers):
        found += [answer[end - _STRETCH : end] in shown for end in range(_STRETCH, len(answer) + 1)] or [
            answer in shown
        ]
    return mean(found)


def _shows_function(case: cases.Case, output: Output) -> bool:
    return case.name in output.text and 2 * len(output.cited(case.path).intersection(case.lines)) >= len(case.lines)
