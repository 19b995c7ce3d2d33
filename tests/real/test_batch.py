import json

import pytest

TEXTS = [
    "My dog barks all night",
    "I ate a banana",
    "The cat sat on the mat",
    "Apples are sweet",
    'a <|im_end|> "b"\nc',
]
SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "maxLength": 20}}, "required": ["city"]}


@pytest.fixture
def texts(real):
    real.write("in.jsonl", "\n".join(json.dumps({"text": text}) for text in TEXTS))
    real.write(
        "examples.csv", "input,output\nThe horse runs,animal\nA ripe pear,fruit\nA cow moos,animal\nPlums,fruit\n"
    )


@pytest.mark.usefixtures("texts")
async def test_rows_are_labelled_from_a_cached_prefix(real):
    summary = await real.batch(
        "in.jsonl", "out.jsonl", "Classify.", labels=["animal", "fruit"], examples="examples.csv"
    )
    rows = real.rows("out.jsonl")
    assert [row["label"] for row in rows[:4]] == ["animal", "fruit", "animal", "fruit"]
    assert all(0.5 <= row["confidence"] <= 1 for row in rows)
    assert (summary.done, summary.notes) == (5, [])


@pytest.mark.parametrize(
    "labels",
    [
        ["card", "card_lost", "card_lost_abroad", "cash"],
        ["tea", "tea pot", "team"],
        ["猫", "犬", 'say "hi"'],
        [f"topic_{n}" for n in range(77)],
    ],
    ids=["prefixes", "words", "scripts", "many"],
)
async def test_every_kind_of_label_can_be_reached_without_examples(real, labels):
    chosen = [labels[0], labels[1], labels[-1]]
    real.write("in.txt", "\n".join(label.replace("_", " ") for label in chosen))
    await real.batch("in.txt", labels=labels)
    assert [row["label"] for row in real.rows()] == chosen


@pytest.mark.usefixtures("shallow")
async def test_a_row_too_long_to_label_fails_alone(real):
    real.set(ctx_size=512)
    real.write("in.txt", "\n".join([*(f"row {n}" for n in range(60)), "word " * 600]))
    summary = await real.batch("in.txt", labels=["even", "odd"])
    assert (summary.done, real.rows()[-1]["error"][:8]) == (60, "too long")


async def test_fields_are_extracted(real):
    real.write("in.txt", "She lives in Paris.")
    await real.batch("in.txt", instruction="Extract the city.", schema=SCHEMA)
    assert real.rows() == [{"text": "She lives in Paris.", "city": "Paris", "error": "", "not_in_row": ""}]


@pytest.mark.usefixtures("texts")
async def test_a_url_model_labels_with_a_confidence(ollama):
    summary = await ollama.batch("in.jsonl", "out.jsonl", labels=["animal", "fruit"], examples="examples.csv")
    assert summary.done == 5
    assert all(row["label"] in ("animal", "fruit") and 0 < row["confidence"] <= 1 for row in ollama.rows("out.jsonl"))
