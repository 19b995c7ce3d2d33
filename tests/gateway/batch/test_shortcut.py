"""The shortcut from end to end: the real embedding model, and the fake engine, which gives a row the label it names."""

import itertools
import json
import random
import re
import sqlite3
from collections import Counter
from contextlib import closing

import httpx
import pytest
import respx

from llm_gateway import settings
from llm_gateway.batch import runner, store
from llm_gateway.batch.kept import key_of
from llm_gateway.models import catalog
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
    summary = await fake.batch("in.txt", labels=LABELS, every_row=False)
    rows = fake.rows()
    assert is_right(fake)
    assert list(rows[0]) == ["text", "label", "confidence", "error", "judge"]
    assert sorted(fake.prompts()) == sorted(judged_by(fake, "chat"))
    assert all(0.5 < float(row["confidence"]) <= 1 for row in rows)
    judges = Counter(row["judge"] for row in rows)
    assert judges["embeddings"] > 200
    assert f"Decided by: chat {judges['chat']}, embeddings {judges['embeddings']}" in summary.text
    assert re.search(r"on (\d+) of \1 random rows, and changed no answer. With 95% confidence", summary.text)


@pytest.mark.parametrize("every_row", [None, True])
async def test_a_later_run_without_the_shortcut_asks_for_the_rows_that_it_had_spared(fake, embeddings, every_row):
    write(fake, messages())
    await fake.batch("in.txt", labels=LABELS, every_row=False)
    assert judged_by(fake, "embeddings")
    summary = await fake.batch("in.txt", labels=LABELS, every_row=every_row)
    assert sorted(judged_by(fake, "chat")) == sorted(fake.prompts()) == sorted(messages())
    assert "classifier" not in summary.text


async def test_examples_that_the_classifier_labelled_are_counted(fake):
    write(fake, ["one weather", "two weather"])
    fake.write("old.csv", "text,label,confidence,error,judge\none weather,cooking,0.9,,embeddings\nx,weather,1,,chat\n")
    summary = await fake.batch("in.txt", labels=LABELS, examples="old.csv")
    assert "the classifier labelled, unless you corrected them: 1." in summary.text


async def test_results_stay_as_they_are_after_a_trial_and_after_rows_are_added(fake, embeddings):
    write(fake, messages())
    await fake.batch("in.txt", labels=LABELS, limit=10, every_row=False)
    tried = {row["text"] for row in fake.rows()}
    await fake.batch("in.txt", labels=LABELS, every_row=False)
    before = fake.rows()
    assert tried < judged_by(fake, "chat") < set(messages())
    write(fake, [*messages(), *(f"{text} again" for text in messages())])
    await fake.batch("in.txt", labels=LABELS, every_row=False)
    assert fake.rows()[:600] == before
    assert len(fake.prompts()) == len(set(fake.prompts()))


async def test_without_the_embedding_model_every_row_is_done_and_the_summary_says_why(fake):
    write(fake, messages(250))
    summary = await fake.batch("in.txt", labels=LABELS, every_row=False)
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
    await fake.batch("in.txt", labels=LABELS, every_row=False)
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
async def test_by_default_the_chat_model_labels_every_row_and_a_label_without_rows_shows_as_0(embeddings):
    write(embeddings, messages())
    asked = serve(embeddings, lambda text: "weather" if "weather" in text else "cooking")
    summary = await embeddings.batch("in.txt", labels=[*LABELS, "other"])
    assert judged_by(embeddings, "chat") == set(messages()) <= set(asked)
    assert "Labels: weather 300, cooking 300, other 0" in summary.text


@respx.mock
async def test_a_rare_label_keeps_its_rows_and_the_summary_names_it(embeddings):
    write(embeddings, messages())
    rare = set(sorted(messages(), key=key_of)[-3:])  # Last in the order in which samples are drawn.
    serve(embeddings, lambda text: "urgent" if text in rare else "weather" if "weather" in text else "cooking")
    summary = await embeddings.batch("in.txt", labels=[*LABELS, "urgent"], every_row=False)
    assert {row["text"] for row in embeddings.rows() if row["label"] == "urgent"} == rare
    assert "given up, since a sample could miss too many rows of the label 'urgent'" in summary.text


@respx.mock
async def test_a_url_model_that_gives_no_confidence_teaches_too(embeddings):
    write(embeddings, messages())
    serve(embeddings, lambda text: "weather" if "weather" in text else "cooking")
    await embeddings.batch("in.txt", labels=LABELS, every_row=False)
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
    await embeddings.batch("in.txt", labels=["yes", "no"], every_row=False)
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
    summary = await embeddings.batch("in.txt", labels=LABELS, every_row=False)
    assert all(row["label"] == label_of(row["text"]) for row in embeddings.rows())
    assert set() < judged_by(embeddings, "embeddings") < set(messages())
    assert "could not be shown to match" in summary.text


async def test_a_run_that_is_killed_while_teaching_resumes_and_asks_only_for_what_was_in_flight(fake, embeddings):
    held = min((f"hold cooking {number}" for number in range(1000)), key=key_of)  # So it is among the first asked.
    write(fake, [*messages(), held])
    command = "batch", "Do it.", "in.txt", "-o", "out.csv", "--labels", ",".join(LABELS), "--shortcut"
    running = fake.start(*command, cwd=fake.work)
    await eventually(lambda: held in fake.prompts())
    running.kill()
    running.wait()
    fake.release(held.removeprefix("hold "))
    assert fake.cli("batch", "--resume", "-o", "out.csv").stdout.startswith("601 rows done, 0 failed")
    assert is_right(fake)
    assert len(judged_by(fake, "embeddings")) > 200
    assert sum(count > 1 for count in Counter(fake.prompts()).values()) <= 4


def keep(world, *rows, sql=""):
    """Adds to the progress of a run that has been begun. Each row is a kind, a text and a value."""
    with closing(sqlite3.connect(store.path_for(world.state, (world.work / "out.csv").resolve()))) as database:
        for kind, text, value in rows:
            database.execute("INSERT INTO rows VALUES (?, ?, ?)", [kind, key_of(text), json.dumps(value)])
        database.commit()
        database.executescript(sql)


def outcome(label, confidence, **more):
    return {"fields": {"label": label, "confidence": confidence}, "error": None, **more}


async def test_an_answer_stands_though_only_an_interrupted_run_asked_for_it(fake, embeddings):
    write(fake, messages())
    await fake.batch("in.txt", labels=LABELS, every_row=False, seconds=0)
    last = max((text for text in messages() if "weather" in text), key=key_of)
    keep(fake, ("answer", last, outcome("cooking", 0.6)))
    await fake.batch("in.txt", labels=LABELS, every_row=False)
    assert judged_by(fake, "embeddings")
    assert [(row["label"], row["judge"]) for row in fake.rows() if row["text"] == last] == [("cooking", "chat")]


async def test_tiny_takes_the_shortcut_unasked_and_the_summary_counts_the_answers_that_were_replaced(fake, embeddings):
    fake.fake_model(catalog.find(settings.load(), "tiny").path.stem)
    write(fake, messages())
    await fake.batch("in.txt", labels=LABELS, model="tiny", seconds=0)
    in_order = sorted(messages(), key=key_of)
    wrong = in_order[:120:4]
    keep(fake, *(("answer", text, outcome(LABELS["weather" in text], 0.51)) for text in wrong))
    keep(fake, *(("answer", text, outcome(LABELS["cooking" in text], 0.51)) for text in in_order[1:120:4]))
    summary = (await fake.batch("in.txt", labels=LABELS, model="tiny")).text
    assert "replaced 30 of its unsure answers. They agreed on 92 of 122 random rows. That is no bound" in summary
    assert is_right(fake)
    assert judged_by(fake, "embeddings") == {*wrong, *in_order[122:]}


async def test_outcomes_and_scores_in_the_first_format_are_used(fake):
    write(fake, ["one weather", "two weather", "three weather"])
    await fake.batch("in.txt", labels=LABELS, seconds=0)
    keep(fake, ("outcome", "one weather", outcome("cooking", 0.7)), ("survey", "two weather", {"0:1": [-9, 0]}))
    await fake.batch("in.txt", labels=LABELS)
    assert [row["label"] for row in fake.rows()] == ["cooking", "cooking", "weather"]
    assert (fake.prompts(), {row["judge"] for row in fake.rows()}) == (["three weather"], {"chat"})


async def test_a_run_in_the_second_format_resumes_with_the_answers_that_its_classifier_had_overruled(fake):
    write(fake, rows := messages(200))
    await fake.batch("in.txt", labels=LABELS, every_row=False, seconds=0)
    keep(
        fake,
        *(("answer", text, outcome("weather", 0.6, judge="chat")) for text in rows[1:]),
        *(("outcome", text, outcome("cooking", 0.9, judge="embeddings")) for text in rows),
        sql="DELETE FROM facts WHERE name = 'classifier_role'; PRAGMA user_version = 2",
    )
    summary = json.loads(fake.cli("batch", "--resume", "-o", "out.csv", "--json").stdout)
    assert (summary["judges"], summary["notes"], fake.prompts()) == ({"chat": 200}, [], rows[:1])
    assert {row["label"] for row in fake.rows()[1:]} == {"weather"}
