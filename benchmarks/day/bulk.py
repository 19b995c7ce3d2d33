"""A table to label and a chapter to translate. Without the gateway, Claude types out the known right answer."""

import csv
import re
import shutil
from collections import Counter
from pathlib import Path

from ..reading.manuals import fetch
from .script import Call, Script, Task, Verdict, bash

TABLE, TRANSLATION = "Table", "Translation"
_ROWS = 300
_CHECKED_ROWS = 20
_CHAPTER = 9


def table(root: Path, data: Path) -> Task:
    rows = (data / "messages.csv").read_text()
    with (root / "messages.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(list(csv.reader(rows.splitlines(True)))[: 1 + _ROWS])
    shutil.copyfile(data / "examples.csv", root / "examples.csv")
    truth = dict(list(_labels(data / "truth.csv").items())[:_ROWS])
    labels = sorted(set(truth.values()))

    def judged() -> Verdict:
        given = _labels(root / "labelled.csv")
        right = sum(given.get(key) == label for key, label in truth.items())
        return Verdict(all(given.get(key) in labels for key in truth), 1, f"{right} of {_ROWS} labels right")

    def plain() -> Script:
        yield Call("Read", {"file_path": "messages.csv"})
        content = "".join(f"{key},{label}\n" for key, label in {"id": "label", **truth}.items())
        yield Call("Write", {"file_path": "labelled.csv", "content": content})
        return judged()

    def gateway() -> Script:
        yield bash("head -3 messages.csv examples.csv")
        files = {"input_path": "messages.csv", "output_path": "labelled.csv", "examples": "examples.csv"}
        job = {"instruction": "Classify the customer's message by its intent.", "labels": labels, "column": "text"}
        while (summary := (yield Call("batch_with_local_llm", job | files))).startswith("Not finished"):
            pass
        yield bash(f"head -{1 + _CHECKED_ROWS} labelled.csv")
        checked = list(_labels(root / "labelled.csv").items())[:_CHECKED_ROWS]
        yield _review(summary, had_errors=any(truth[key] != label for key, label in checked))
        return judged()

    return Task("table", TABLE, plain(), gateway(), "batch")


def translation(root: Path) -> Task:
    english = _chapter(fetch("debian-faq", "debian-faq.en.txt.gz"))
    german = _chapter(fetch("debian-faq-de", "debian-faq.de.txt.gz"))
    (root / "faq.txt").write_text(english)
    output = root / "faq.de.txt"

    def judged() -> Verdict:
        written = output.read_text() if output.exists() else ""
        is_whole = all(section in written for section in re.findall(rf"(?m)^{_CHAPTER}\.[\d.]+", english))
        shared, untranslated = _shared_words(written, german), _shared_words(english, german)
        return Verdict(is_whole, 1, f"{shared:.0%} of the translator's words (the English has {untranslated:.0%})")

    def plain() -> Script:
        yield Call("Read", {"file_path": "faq.txt"})
        yield Call("Write", {"file_path": output.name, "content": german})
        return judged()

    def gateway() -> Script:
        job = {"instruction": "Translate into German.", "paths": "faq.txt", "output_path": output.name, "split": "each"}
        receipt = yield Call("write_with_local_llm", job)
        yield bash(f"sed -n 60,90p faq.txt; sed -n 60,90p {output.name}")
        yield _review(receipt, had_errors=True)
        return judged()

    return Task("translation", TRANSLATION, plain(), gateway(), "write")


def _review(result: str, had_errors: bool) -> Call:
    """It gives no `savings_pct`, since the script corrects nothing."""
    found = re.search(r"\bid (\w+)", result)
    return Call("report_review", {"had_errors": had_errors, **({"request_id": found[1]} if found else {})})


def _labels(path: Path) -> dict[str, str]:
    with path.open(newline="") as file:
        return {row["id"]: row["label"] for row in csv.DictReader(file)}


def _chapter(manual: str) -> str:
    return re.split(r"(?m)^(?=(?:Chapter|Kapitel) \d+\.)", manual.replace("\xa0", " "))[_CHAPTER]


def _shared_words(text: str, reference: str) -> float:
    found, wanted = (Counter(re.findall(r"\w+", each.lower())) for each in (text, reference))
    return (found & wanted).total() / wanted.total()
