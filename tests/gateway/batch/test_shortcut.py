"""The shortcut from end to end: the real embedding model, and the fake engine, which gives a row the label it names."""

import itertools
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing

import httpx
import pytest
import respx

from llm_gateway.batch import runner, store
from llm_gateway.batch.kept import key_of
from tests.support.world import eventually

SUBJECTS = {
    "weather": ["rain and thunder", "snow and frost", "fog and cold wind", "sunshine and heat", "storm clouds"],
    "cooking": ["soup and bread", "rice with onions", "cake and cream", "roast chicken", "pasta sauce"],
}
LABELS = list(SUBJECTS)
OPENINGS = ["Tell me about", "I wonder about", "Any news of", "We talked about", "She wrote about", "Ask him about"]
DAYS = ["today", "tonight", "tomorrow", "on Monday", "on Friday", "this week", "next week", "in May", "in June", "now"]


def messages(count=600):
    rows = [
        f"{opening} {label} , {subject} {day}"
        for label, subjects in SUBJECTS.items()
        for opening, subject, day in itertools.product(OPENINGS, subjects, DAYS)
    ]
    return random.Random(0).sample(rows, count)


def write(world, rows):
    world.write("in.txt", "\n".join(rows))


def is_right(world):
    return all(row["label"] in row["text"].split() for row in world.rows())


def judged_by(world, judge):
    return {row["text"] for row in world.rows() if row["judge"] == judge}


async def test_the_embedding_model_decides_the_rows_that_are_not_asked_and_the_summary_says_so(fake, embeddings):
    write(fake, [*messages(), *messages(50)])
    summary = await fake.batch("in.txt", labels=LABELS)
    rows = fake.rows()
    assert is_right(fake)
    assert list(rows[0]) == ["text", "label", "confidence", "error", "judge"]
    assert sorted(fake.prompts()) == sorted(judged_by(fake, "chat"))
    assert all(0.5 < float(row["confidence"]) <= 1 for row in rows)
    judges = Counter(row["judge"] for row in rows)
    assert judges["embeddings"] > 200
    assert f"Decided by: chat {judges['chat']}, embeddings {judges['embeddings']}" in summary.text
    assert "300 of 300 sure answers: 1.000, with a 95% lower bound of 0.986" in summary.text


async def test_every_row_after_the_shortcut_asks_for_the_rows_that_it_had_spared(fake, embeddings):
    write(fake, messages())
    await fake.batch("in.txt", labels=LABELS)
    await fake.batch("in.txt", labels=LABELS, every_row=True)
    assert sorted(judged_by(fake, "chat")) == sorted(fake.prompts()) == sorted(messages())


async def test_results_stay_as_they_are_after_a_trial_and_after_rows_are_added(fake, embeddings):
    write(fake, messages())
    await fake.batch("in.txt", labels=LABELS, limit=10)
    tried = {row["text"] for row in fake.rows()}
    await fake.batch("in.txt", labels=LABELS)
    before = fake.rows()
    assert tried < judged_by(fake, "chat") < set(messages())
    write(fake, [*messages(), *(f"{text} again" for text in messages())])
    await fake.batch("in.txt", labels=LABELS)
    assert fake.rows()[:600] == before
    assert len(fake.prompts()) == len(set(fake.prompts()))


async def test_without_the_embedding_model_every_row_is_done_and_the_summary_says_why(fake):
    write(fake, messages(250))
    summary = await fake.batch("in.txt", labels=LABELS)
    assert judged_by(fake, "chat") == set(messages(250))
    assert "llm-gateway pull embeddings" in summary.text


async def test_foreign_rows_and_long_ones_are_left_to_the_chat_model(fake, embeddings):
    others = [
        "Morgen wird es regnen und ziemlich stürmisch werden cooking",
        "Mañana habrá tormentas y mucho viento en la costa cooking",
        "Завтра будет дождь и сильный ветер cooking",
        "明日は雨が降って風が強くなります cooking",
        "rain and thunder " * 100 + "but really it is cooking",
    ]
    write(fake, [*messages(), *others])
    await fake.batch("in.txt", labels=LABELS)
    assert is_right(fake)
    assert judged_by(fake, "embeddings")
    assert judged_by(fake, "chat") >= set(others)


def serve(world, label_of):
    """A URL model that gives no probabilities. Returns the rows that it is asked."""
    asked = []

    def reply(request):
        asked.append(text := json.loads(request.content)["messages"][-1]["content"])
        choice = {"delta": {"content": json.dumps({"label": label_of(text)})}, "finish_reason": "stop"}
        return httpx.Response(200, text=f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n")

    (world.models / "models.toml").write_text('[far]\nurl = "http://far.test/v1"\n')
    world.set(model="far")
    respx.post("http://far.test/v1/chat/completions").mock(side_effect=reply)
    return asked


@respx.mock
async def test_a_url_model_that_gives_no_confidence_teaches_too(embeddings):
    write(embeddings, messages())
    serve(embeddings, lambda text: "weather" if "weather" in text else "cooking")
    await embeddings.batch("in.txt", labels=LABELS)
    assert is_right(embeddings)
    assert len(judged_by(embeddings, "embeddings")) > 200


RULES = {
    "length": lambda text: len(text) > 50,
    "a number": lambda text: int("0" + "".join(filter(str.isdigit, text))) > 500,
    "a rare number": lambda text: int("0" + "".join(filter(str.isdigit, text))) % 100 == 7,
    "tone": lambda text: text.endswith("!"),
}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
@respx.mock
async def test_labels_that_do_not_go_by_topic_come_out_right_and_no_row_is_asked_twice(embeddings, rule):
    rows = [f"{text} {n * 37 % 1000}{'.!'[n % 7 == 0]}" for n, text in enumerate(messages())]
    write(embeddings, rows)
    asked = serve(embeddings, lambda text: "yes" if rule(text) else "no")
    await embeddings.batch("in.txt", labels=["yes", "no"])
    for label in ("yes", "no"):
        given = [row["label"] for row in embeddings.rows() if rule(row["text"]) == (label == "yes")]
        assert given.count(label) >= 0.99 * len(given) > 0
    assert len(asked) == len(set(asked))


@respx.mock
async def test_rows_that_change_along_the_file_are_audited_afresh(embeddings, monkeypatch):
    monkeypatch.setattr(runner, "_BLOCK_ROWS", 600)
    later = [f"{text} again" for text in messages()]
    write(embeddings, [*messages(), *later])

    def label_of(text):
        return LABELS[len(text) % 2 if text.endswith("again") else "cooking" in text]

    serve(embeddings, label_of)
    summary = await embeddings.batch("in.txt", labels=LABELS)
    assert all(row["label"] == label_of(row["text"]) for row in embeddings.rows())
    assert set() < judged_by(embeddings, "embeddings") < set(messages())
    assert "could not be shown to agree" in summary.text


async def test_a_run_that_is_killed_while_teaching_resumes_and_asks_only_for_what_was_in_flight(fake, embeddings):
    rows = [*messages(), "hold cooking"]
    write(fake, rows)
    command = "batch", "Do it.", "in.txt", "-o", "out.csv", "--labels", ",".join(LABELS)
    running = fake.start(*command, cwd=fake.work)
    await eventually(lambda: "hold cooking" in fake.prompts())
    running.kill()
    running.wait()
    fake.release("cooking")
    assert fake.cli(*command).stdout.startswith("601 rows done, 0 failed")
    assert is_right(fake)
    assert len(judged_by(fake, "embeddings")) > 200
    assert sum(count > 1 for count in Counter(fake.prompts()).values()) <= 4


async def test_outcomes_and_scores_in_the_first_format_are_used(fake):
    write(fake, ["one weather", "two weather", "three weather"])
    await fake.batch("in.txt", labels=LABELS, seconds=0)
    outcome = {"fields": {"label": "cooking", "confidence": 0.7}, "error": None}
    stored = [("outcome", "one weather", outcome), ("survey", "two weather", {"0:1": [-9, 0]})]
    with closing(sqlite3.connect(store.path_for(fake.state, (fake.work / "out.csv").resolve()))) as database, database:
        for kind, text, value in stored:
            database.execute("INSERT INTO rows VALUES (?, ?, ?)", [kind, key_of(text), json.dumps(value)])
    await fake.batch("in.txt", labels=LABELS)
    assert [row["label"] for row in fake.rows()] == ["cooking", "cooking", "weather"]
    assert (fake.prompts(), {row["judge"] for row in fake.rows()}) == (["three weather"], {"chat"})
