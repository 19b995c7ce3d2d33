"""Batches, beside Ollama with the same examples."""

import asyncio
import csv
import json
import time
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


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


async def _ours(bench: Bench, source: Path, instruction: str, **options: object) -> tuple[float, list[dict[str, str]]]:
    output = bench.folder / "out.csv"
    await bench.ask("Hello", 1)  # Loaded, as Ollama is.
    started = time.perf_counter()
    arguments = {"input_path": str(source), "output_path": str(output), "column": "text", "model": "main"}
    await rig.call(bench.window, "batch_with_local_llm", instruction=instruction, restart=True, **arguments, **options)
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


def _report(bench: Bench, work: str, ours: float, theirs: float, least: float | None) -> None:
    target = (f"{least}x", ours / theirs >= least) if least else ("", None)
    shown = f"{ours:.1f} rows/s", "Ollama", f"{theirs:.1f} rows/s", f"{ours / theirs:.2f}x"
    bench.report(Result(work, *shown, *target, ours / theirs))


async def labelling(bench: Bench) -> None:
    """`--data` holds messages.csv (id, text), examples.csv (input, output) and truth.csv (id, label)."""
    source, examples = bench.data / "messages.csv", _table(bench.data / "examples.csv")
    truth = [row["label"] for row in _table(bench.data / "truth.csv")]
    labels, instruction = sorted({*truth}), "Classify the customer's message by its intent."
    speed, rows = await _ours(bench, source, instruction, labels=labels, examples=str(bench.data / "examples.csv"))

    prefix = [{"role": "system", "content": f"{instruction}\nLabels: {', '.join(labels)}"}]
    for example in examples:
        reply = json.dumps({"label": example["output"]})
        prefix += [{"role": "user", "content": example["input"]}, {"role": "assistant", "content": reply}]
    schema = {"type": "object", "properties": {"label": {"type": "string", "enum": labels}}, "required": ["label"]}
    their_speed, replies = await _theirs(bench, [row["text"] for row in rows], prefix, format=schema)
    _report(bench, f"Labelling {len(rows)} rows", speed, their_speed, 4)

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
        prefix = [{"role": message.role, "content": message.content} for message in method.prefix]
        their_speed, _ = await _theirs(bench, texts, prefix, **({"format": schema} if schema else {}))
        _report(bench, f"{work}, {len(texts)} rows", speed, their_speed, None)


async def hard_labels(bench: Bench) -> None:
    """Without examples, among 77 labels, and where nine rows in ten have one label."""
    truth = [row["label"] for row in _table(bench.data / "truth.csv")]
    pairs = list(zip((row["text"] for row in _table(bench.data / "messages.csv")), truth, strict=True))
    labels, examples = sorted({*truth}), str(bench.data / "examples.csv")

    async def right(some: list[tuple[str, str]], **options: object) -> tuple[int, float]:
        source = bench.folder / "some.jsonl"
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text, _ in some))
        speed, rows = await _ours(bench, source, "Classify the customer's message by its intent.", **options)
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

    corrected = plain = total = 0
    for label in labels:
        skewed = [pair for pair in pairs if pair[1] == label][:41] + [pair for pair in pairs if pair[1] != label][:5]
        corrected += (await right(skewed, labels=labels, examples=examples))[0]
        for half in (skewed[::2], skewed[1::2]):  # Under 24 rows, nothing is corrected.
            plain += (await right(half, labels=labels, examples=examples))[0]
        total += len(skewed)
    shown = f"{corrected / total:.3f}", "uncorrected", f"{plain / total:.3f}", f"{(corrected - plain) / total:+.3f}"
    bench.report(Result("Accuracy with one label on nine rows in ten", *shown, "no lower", corrected >= plain))
