"""The prompts. Each round has its own, so that no contender is helped by having seen it."""

import json
import random

COUNTRIES = ["France", "Japan", "Italy", "Spain", "Egypt", "Canada", "Peru", "Kenya", "Norway", "India", "Greece"]
TOPICS = ["lighthouses", "bread", "volcanoes", "bicycles", "libraries", "honey bees", "glaciers", "railways", "tea"]
NAMES = ["Anchor", "Basket", "Candle", "Drill", "Easel", "Funnel", "Globe", "Hammer", "Kettle", "Ladder", "Mirror"]
_EVENTS = [
    "The council of {town} met on Monday to discuss the {thing}, which has been closed since the flood in {month}.",
    "Engineers reported that repairs would cost about {n} thousand and take at least {m} weeks to complete.",
    "Several shop owners said that their takings had fallen by {m} percent, and asked for a cut in their rates.",
    "A petition with {n} signatures was handed in, calling for a temporary crossing for people on foot.",
    "The treasurer warned that the reserve had already been spent on the school roof, and that a loan was needed.",
    "Opponents argued that the old structure should be pulled down, since it had been patched {m} times before.",
    "After a long debate, members agreed to apply for a regional grant and to hold a public meeting in {month}.",
    "Bus routes will go on being diverted, which adds about {m} minutes to the journey to the station.",
]


def short(number: int) -> str:
    return f"What is the capital of {COUNTRIES[number % len(COUNTRIES)]}?"


def prose(number: int) -> str:
    return f"Write a long essay on the history of {TOPICS[number % len(TOPICS)]}."


def article(number: int) -> str:
    rng = random.Random(number)
    blanks = {"town": rng.choice(["Ashby", "Norford", "Kelmouth"]), "thing": rng.choice(["bridge", "pier", "tunnel"])}
    month = rng.choice(["March", "June", "October"])
    return " ".join(
        text.format(n=rng.randint(100, 900), m=rng.randint(3, 40), month=month, **blanks) for text in _EVENTS
    )


def summary(number: int) -> str:
    return f"{article(number)}\n\nSummarise this report in your own words."


def edit(number: int) -> str:
    """By turns: fix some JSON, and correct a text."""
    if number % 2:
        misspelt = article(number).replace("council", "counsil").replace("journey", "jurney")
        return f"Repeat this text word for word, with its spelling mistakes corrected:\n\n{misspelt}"
    rng = random.Random(number)
    items = [{"name": name, "stock": rng.randint(1, 99), "shelf": rng.choice("ABC")} for name in rng.sample(NAMES, 8)]
    broken = json.dumps(items, indent=2).replace("},", "}", 1)
    return f"Fix the missing comma in this JSON, and print all of it:\n\n```json\n{broken}\n```"
