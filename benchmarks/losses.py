"""What `--shortcut` loses against a chat model that is always right, on real messages, over many seeds.

It needs the embedding model, and no engine.
"""

import argparse
import asyncio
import csv
import random
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from llm_gateway import settings
from llm_gateway.batch.job import in_words
from llm_gateway.batch.shortcut.classifier import Known
from llm_gateway.batch.shortcut.ruling import rule
from llm_gateway.batch.shortcut.verdict import Refusal
from llm_gateway.inference import embeddings

_THREATS = ("Fix it or I am leaving.", "Otherwise I will switch banks.", "I am about to close my account.")


class Row(NamedTuple):
    text: str
    label: str
    is_odd: bool = False
    """The rule or the rare label applies, and the model is unsure."""


Draw = Callable[[list[Row], random.Random], list[Row]]


def _topics(messages: list[Row], rng: random.Random, count: int = 10) -> list[Row]:
    labels = rng.sample(sorted({row.label for row in messages}), count)
    return [row for row in messages if row.label in labels]


def _threatened(row: Row, label: str) -> Row:
    return Row(f"{row.text} {_THREATS[len(row.text) % len(_THREATS)]}", label, is_odd=True)


def _rule_in_words(messages: list[Row], rng: random.Random, share: float) -> list[Row]:
    """Anyone who threatens to leave gets the first label."""
    rows = _topics(messages, rng)
    return [_threatened(row, rows[0].label) if rng.random() < share else row for row in rows]


def _hidden_rule(messages: list[Row], rng: random.Random, share: float) -> list[Row]:
    """As for a rule on amounts or dates, which a vector hardly shows."""
    rows = _topics(messages, rng)
    return [Row(row.text, rows[0].label, is_odd=True) if rng.random() < share else row for row in rows]


def _rare_label(messages: list[Row], rng: random.Random, size: int, topics: int) -> list[Row]:
    """Its rows are from this many other intents. The rest are in 36 intents, and have 6 labels."""
    intents = sorted({row.label for row in messages})
    rng.shuffle(intents)
    common = {intent: intents[number % 6] for number, intent in enumerate(intents[:36])}
    rare = [Row(row.text, "other", is_odd=True) for row in messages if row.label in intents[36 : 36 + topics]]
    rest = [Row(row.text, common[row.label]) for row in messages if row.label in common]
    return [*rng.sample(rare, min(size, len(rare))), *rng.sample(rest, min(4142 - size, len(rest)))]


KINDS: dict[str, Draw] = {
    "Ten topics": _topics,
    "A rule for a tenth of the rows, which threaten to leave": partial(_rule_in_words, share=0.1),
    "The same for one row in a hundred": partial(_rule_in_words, share=0.01),
    "A rule for a tenth of the rows, which no word shows": partial(_hidden_rule, share=0.1),
    "The same for one row in fifty": partial(_hidden_rule, share=0.02),
    "A label on 20 rows of 4,142, of one topic": partial(_rare_label, size=20, topics=1),
    "A label on 100 rows of 4,142, of five topics": partial(_rare_label, size=100, topics=5),
}


async def _trial(rows: list[Row], vector: Callable[[str], np.ndarray], rng: random.Random) -> tuple[float, ...]:
    """The shares asked, lost, and lost of the worst-hit label."""
    rng.shuffle(rows)
    labels = sorted({row.label for row in rows})
    truth = np.array([labels.index(row.label) for row in rows])

    async def ask(numbers: list[int]) -> list[tuple[int, float]]:
        return [(truth[number], rng.uniform(0.6, 0.94) if rows[number].is_odd else 0.99) for number in numbers]

    names = Known(np.array([vector(in_words(label)) for label in labels]), np.arange(len(labels)))
    ruling = await rule(np.array([vector(row.text) for row in rows]), names, len(labels), ask, is_weak=False)
    if isinstance(ruling, Refusal):
        return 1, 0, 0
    is_lost = ruling.answers.is_unasked & (ruling.verdict.chances.argmax(axis=1) != truth)
    return ruling.answers.is_answered.mean(), is_lost.mean(), (np.bincount(truth, is_lost) / np.bincount(truth)).max()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with all.csv")
    parser.add_argument("--seeds", type=int, default=40)
    options = parser.parse_args()
    embedder = embeddings.load(settings.load()) or parser.error("Run `llm-gateway pull embeddings` first.")
    vector = cache(lambda text: embedder.embed([text])[0])
    with (options.data / "all.csv").open(newline="", encoding="utf-8") as file:
        messages = [Row(row["text"].strip(), row["label"]) for row in csv.DictReader(file)]

    print("| Labels | Given up | Asked, where it was not | Rows lost, mean | Worst | Worst of one label |")
    print("|---|---|---|---|---|---|")
    for name, draw in KINDS.items():
        generators = map(random.Random, range(options.seeds))
        asked, lost, of_label = np.array([await _trial(draw(messages, rng), vector, rng) for rng in generators]).T
        share = f"{asked[asked < 1].mean():.0%}" if any(asked < 1) else ""
        losses = f"{lost.mean():.2%} | {lost.max():.2%} | {of_label.max():.1%}"
        print(f"| {name} | {sum(asked == 1)} of {options.seeds} | {share} | {losses} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
