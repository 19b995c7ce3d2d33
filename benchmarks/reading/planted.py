"""How often `read` shows one line that was planted in a log, in source or in prose."""

import random
import re
import tomllib
from collections import Counter
from pathlib import Path

from . import haystacks
from .checkout import Checkout

STYLES = ("shared", "paraphrased")
_STAMP = len("2026-03-14T00:00:00Z ")


async def measure(checkout: Checkout, folder: Path, split: str, size: int, count: int, styles: list[str]) -> None:
    facts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[split]
    kinds = list(facts)
    texts = {kind: haystacks.lines(kind, size) for kind in kinds}
    found, tried = Counter(), Counter()
    async with checkout.window(folder) as ask:
        for trial in range(count):
            turn, kind = trial // len(kinds), kinds[trial % len(kinds)]
            rng = random.Random(f"{split} {trial}")
            line, *questions = _filled(facts[kind][turn % len(facts[kind])], rng)
            path = folder / haystacks.FILE_NAMES[kind]
            number = _plant(line, kind, texts[kind], path, rng)
            tried[kind] += 1
            for style in styles:
                output = await ask(questions[STYLES.index(style)])
                found[style, kind] += number in output.cited(path.name) and line in output.text
            path.unlink()
    for style in styles:
        each = ", ".join(f"{kind} {found[style, kind]} of {tried[kind]}" for kind in kinds)
        print(f"{split}, {size:,} bytes, {style}: {sum(found[style, kind] for kind in kinds)} of {count} ({each})")


def _filled(templates: list[str], rng: random.Random) -> list[str]:
    word = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4))) + "x"
    number = rng.randint(2, 1999)
    return [template.format(w=word, W=word.title(), n=number) for template in templates]


def _plant(line: str, kind: str, lines: list[str], path: Path, rng: random.Random) -> int:
    """It takes the time or the indentation of the line that follows it. Returns its number."""
    at = rng.randrange(len(lines))
    lead = lines[at][:_STAMP] if kind == "log" else re.match(r"\s*", lines[at])[0]
    path.write_text("\n".join([*lines[:at], lead + line, *lines[at:]]))
    return at + 1
