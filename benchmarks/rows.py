"""Batches, beside Ollama with the same examples."""

import asyncio
import csv
import itertools
import json
import random
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from llm_gateway.batch.generation import Extraction, FreeText
from llm_gateway.batch.job import Job

from . import peers, rig
from .bench import Bench, Result

SCHEMA = {
    "type": "object",
    "properties": {"product": {"type": "string", "maxLength": 30}, "is_question": {"type": "boolean"}},
    "required": ["product", "is_question"],
}
_TRIAL_ROWS = 16
_OLLAMA_ROWS = 60
_HELD_OUT = ((14, 10), (15, 12))  # A seed, and how many labels it draws.
_INSTRUCTION = "Classify the customer's message by its intent."


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


async def _ours(bench: Bench, source: Path, instruction: str, **options: object) -> tuple[float, list[dict[str, str]]]:
    output = bench.folder / "out.csv"
    await bench.ask("Hello", 1, str(options.get("model", "main")))  # Loaded, as Ollama is.
    started = time.perf_counter()
    arguments = {"input_path": str(source), "output_path": str(output), "column": "text", "model": "main"} | options
    call = partial(rig.call, bench.window, "batch_with_local_llm", instruction=instruction, **arguments)
    summary = await call(restart=True)
    while summary.startswith("Not finished"):
        summary = await call()
    rows = _table(output)
    return len(rows) / (time.perf_counter() - started), rows


async def _theirs(bench: Bench, texts: list[str], prefix: list[dict], **more: object) -> tuple[float, list[str]]:
    """Ollama under whichever of its settings is faster on a few rows."""

    async def run(peer: peers.Ollama, at_once: int, some: list[str]) -> tuple[float, list[str]]:
        slots = asyncio.Semaphore(at_once)

        async def one(text: str) -> str:
            async with slots:
                return await peer.chat([*prefix, {"role": "user", "content": text}], 512, **more)

        started = time.perf_counter()
        replies = await asyncio.gather(*map(one, some))
        return len(some) / (time.perf_counter() - started), replies

    ways = list(zip(bench.ollamas.values(), (1, 4), strict=True))
    for way in ways:
        await run(*way, ["Hello", "Hi", "Good day", "Thanks"])
    speeds = [(await run(*way, [f"{text} " for text in texts[-_TRIAL_ROWS:]]))[0] for way in ways]
    return await run(*ways[speeds.index(max(speeds))], texts)


async def _their_labels(
    bench: Bench, texts: list[str], labels: list[str], examples: list[dict[str, str]]
) -> tuple[float, list[str]]:
    prefix = [{"role": "system", "content": f"{_INSTRUCTION}\nLabels: {', '.join(labels)}"}]
    for example in examples:
        reply = json.dumps({"label": example["output"]})
        prefix += [{"role": "user", "content": example["input"]}, {"role": "assistant", "content": reply}]
    schema = {"type": "object", "properties": {"label": {"type": "string", "enum": labels}}, "required": ["label"]}
    return await _theirs(bench, texts, prefix, format=schema)


def _report(bench: Bench, work: str, ours: float, theirs: float, least: float | None, peer: str = "Ollama") -> None:
    target = (f"{least}x", ours / theirs >= least) if least else ("", None)
    shown = f"{ours:.1f} rows/s", peer, f"{theirs:.1f} rows/s", f"{ours / theirs:.2f}x"
    bench.report(Result(work, *shown, *target, ours / theirs))


async def labelling(bench: Bench) -> None:
    """`--data` holds messages.csv, examples.csv, truth.csv and all.csv, as docs/benchmarks.md describes."""
    source, examples = bench.data / "messages.csv", _table(bench.data / "examples.csv")
    truth = [row["label"] for row in _table(bench.data / "truth.csv")]
    labels, given = sorted({*truth}), str(bench.data / "examples.csv")
    speed, rows = await _ours(bench, source, _INSTRUCTION, labels=labels, examples=given, every_row=True)
    their_speed, replies = await _their_labels(bench, [row["text"] for row in rows], labels, examples)
    _report(bench, f"Labelling {len(rows)} rows with every_row", speed, their_speed, 4)

    marked = sorted(
        ((float(r["confidence"]), r["label"] == t) for r, t in zip(rows, truth, strict=True)), key=lambda m: -m[0]
    )
    ours, confident = (sum(right for _, right in part) / len(part) for part in (marked, marked[: len(marked) // 2]))
    theirs = sum(json.loads(reply)["label"] == label for reply, label in zip(replies, truth, strict=True)) / len(truth)
    bench.report(
        Result(
            "Its accuracy",
            f"{ours:.3f}",
            "Ollama",
            f"{theirs:.3f}",
            f"{ours - theirs:+.3f}",
            "no lower",
            ours >= theirs,
        )
    )
    gain = confident - ours
    bench.report(
        Result(
            "Its more confident half",
            f"{confident:.3f}",
            "all rows",
            f"{ours:.3f}",
            f"{gain:+.3f}",
            "+0.10",
            gain >= 0.1,
        )
    )


async def generating(bench: Bench) -> None:
    texts = [row["text"] for row in _table(bench.data / "messages.csv")[:40]]
    source = bench.folder / "some.jsonl"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    jobs = (
        ("Extracting to a schema", "Name the banking product that the message is about.", SCHEMA),
        ("Free text", "Rewrite the message as a title of at most six words.", None),
    )
    for work, instruction, schema in jobs:
        speed, _ = await _ours(bench, source, instruction, schema=schema)
        # The very prompt that we send.
        method = (Extraction if schema else FreeText)(Job(instruction, schema=schema), None, None, None)
        prefix = [{"role": message.role, "content": message.content} for message in method.turns]
        their_speed, _ = await _theirs(bench, texts, prefix, **({"format": schema} if schema else {}))
        _report(bench, f"{work}, {len(texts)} rows", speed, their_speed, None)


async def hard_labels(bench: Bench) -> None:
    """Without examples, and among 77 labels."""
    truth = [row["label"] for row in _table(bench.data / "truth.csv")]
    pairs = list(zip((row["text"] for row in _table(bench.data / "messages.csv")), truth, strict=True))
    labels, examples = sorted({*truth}), str(bench.data / "examples.csv")

    async def right(some: list[tuple[str, str]], **options: object) -> tuple[int, float]:
        source = bench.folder / "some.jsonl"
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text, _ in some))
        speed, rows = await _ours(bench, source, _INSTRUCTION, **options)
        return sum(row["label"] == label for row, (_, label) in zip(rows, some, strict=True)), speed

    things = ("card", "cash", "transfer", "top_up", "account", "pin", "exchange", "request", "age", "app", "lost", "id")
    troubles = ("fee", "limit", "pending", "failed", "declined", "reverted")
    decoys = [f"{thing}_{trouble}" for thing in things for trouble in troubles if f"{thing}_{trouble}" not in labels]
    for work, options in (
        ("without examples", {"labels": labels}),
        ("among 77 labels", {"labels": [*labels, *decoys][:77], "examples": examples}),
    ):
        count, speed = await right(pairs[:100], **options)
        bench.report(Result(f"100 rows {work}", f"accuracy {count / 100:.2f}, {speed:.1f} rows/s", "", "", ""))


def _draw(bench: Bench, labels: list[str], most: int | None) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """An example for each label, and other rows of those labels, from all.csv."""
    rows = [row for row in _table(bench.data / "all.csv") if row["label"] in labels]
    random.Random(0).shuffle(rows)
    firsts = [next(row for row in rows if row["label"] == label) for label in labels]
    examples = [{"input": row["text"], "output": row["label"]} for row in firsts]
    return examples, [row for row in rows if row not in firsts][:most]


def _write(path: Path, rows: Iterable[dict[str, str]]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def _right(output: list[dict[str, str]], rows: list[dict[str, str]]) -> float:
    return sum(ours["label"] == row["label"] for ours, row in zip(output, rows, strict=True)) / len(rows)


async def shortcut(bench: Bench) -> None:
    """Two draws of intents that nothing was tuned on: they share none with messages.csv, or with each other."""
    (bench.folder / "models" / bench.model.name).symlink_to(bench.model)  # So that the catalog knows it as `tiny`.
    taken = {row["label"] for row in _table(bench.data / "truth.csv")}
    for seed, count in _HELD_OUT:
        others = sorted({row["label"] for row in _table(bench.data / "all.csv")} - taken)
        labels = sorted(random.Random(seed).sample(others, count))
        taken.update(labels)
        await _shortcut(bench, labels)


async def _shortcut(bench: Bench, labels: list[str]) -> None:
    examples, rows = _draw(bench, labels, 1500)
    options = {"labels": labels, "examples": str(_write(bench.folder / "examples.jsonl", examples)), "model": "tiny"}

    async def run(some: list[dict[str, str]], **more: object) -> tuple[float, float]:
        source = _write(bench.folder / "some.jsonl", ({"text": row["text"]} for row in some))
        speed, output = await _ours(bench, source, _INSTRUCTION, **options, **more)
        return speed, _right(output, some)

    few_speed, few_right = await run(rows[:240])
    speed, right = await run(rows)
    slow_speed, slow_right = await run(rows, every_row=True)
    theirs, _ = await _their_labels(bench, [row["text"] for row in rows[:_OLLAMA_ROWS]], labels, examples)

    work = f"The shortcut, {len(rows):,} rows in {len(labels)} new labels"
    _report(bench, work, speed, theirs, 12)
    _report(bench, work, speed, slow_speed, 3, "every_row")
    shown = f"{right:.3f}", "every_row", f"{slow_right:.3f}", f"{right - slow_right:+.3f}"
    bench.report(Result("Its accuracy", *shown, "0.93, and -0.01", right >= max(0.93, slow_right - 0.01)))
    _report(bench, f"The first 240 of them, {few_right:.3f} right", few_speed, theirs, 4)


async def stand_in(bench: Bench) -> None:
    """The command, with a URL model that is always right, on 100,000 rows made from all.csv."""
    rows = _table(bench.data / "all.csv")
    truth, asked = {row["text"].strip(): row["label"] for row in rows}, []

    def label_of(text: str) -> str:
        asked.append(text)
        return json.dumps({"label": truth.get(text) or truth.get(text.rpartition(" #")[0], rows[0]["label"])})

    async def run(some: list[dict[str, str]]) -> tuple[float, float, float]:
        """The shares right and asked, and the peak memory in MB."""
        asked.clear()
        source = _write(bench.folder / "some.jsonl", ({"text": row["text"]} for row in some))
        output, labels = bench.folder / "stand-in.csv", ",".join(sorted({row["label"] for row in some}))
        options = ["-o", output, "--labels", labels, "--model", "stand-in", "--shortcut", "--restart"]
        peak = await rig.peak_memory([*rig.COMMAND, "batch", _INSTRUCTION, source, *options])
        return _right(_table(output), some), len(asked) / len(some), peak / 1e6

    with peers.stand_in(label_of) as url, (bench.folder / "models/models.toml").open("a", buffering=1) as entries:
        entries.write(f'\n[stand-in]\nurl = "{url}"\n')
        _, some = _draw(bench, sorted({row["label"] for row in _table(bench.data / "truth.csv")}), None)
        # Short ones, since the time goes by their words and the memory does not.
        some = sorted(some, key=lambda row: len(row["text"]))[: len(some) // 2]
        many = zip(range(100_000), itertools.cycle(some))
        right, share, peak = await run([{**row, "text": f"{row['text'].strip()} #{n}"} for n, row in many])
        shown = f"{peak:.0f} MB; {right:.3f} right, {share:.1%} asked"
        bench.report(Result("100,000 different rows, with a stand-in", shown, "", "", "", "500 MB", peak <= 500))
