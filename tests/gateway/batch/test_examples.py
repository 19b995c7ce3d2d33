"""An earlier output, corrected by a person, as the examples."""

import json

import pytest

from llm_gateway.errors import UsageError

from .test_batch import asked

LABELS = ["cat", "dog"]


def shown(world):
    """The examples in the last prompt."""
    messages = world.journal("prompt")[-1]["body"]["messages"]
    return [(a["content"], b["content"]) for a, b in zip(messages[1:-1:2], messages[2::2], strict=True)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl"])
@pytest.mark.parametrize("column", ["text", None])
async def test_a_corrected_row_keeps_its_answer_and_leads_the_prompt(fake, suffix, column):
    rows = "".join(f"{n},=sum {n},theirs\n" for n in range(60))
    fake.write("in.csv", f"id,text,output\n{rows}")
    await fake.batch(output=f"first.{suffix}", column=column, limit=50)
    first = (fake.work / f"first.{suffix}").read_text().splitlines()
    first[-1] = first[-1].replace("a says done", "mended")
    fake.write(f"copy.{suffix}", "\n".join(first))
    summary = await fake.batch(column=column, examples=f"copy.{suffix}")
    assert "Examples: 50, 1 of them corrected; the prompt has 10." in summary.text
    assert [row["id"] for row in fake.rows() if row["output_2"] == "mended"] == ["49"]
    assert "Rows that took an example's answer: 50." in summary.text
    assert len(asked(fake)) == 60
    assert ("=sum 49" if column else "id: 49\ntext: =sum 49\noutput: theirs", "mended") in shown(fake)


async def test_what_a_spreadsheet_changes_does_not_hide_a_row(fake):
    fake.write("in.csv", 'id,day,price,text,label\n007,2026-03-01,1.50,"a\ncafé",x\n008,2026-03-02,2,-b,x\n')
    saved = (
        "id;day;price;text;label;label_2;confidence;error;my notes\r\n"
        '7;01.03.2026;1,5;"a\r\ncafé";x;DOG;0,51;;hm\r\n'
        "8;02-Mar-26;2;'-b;x;dog;;refused;\r\n"
        "9;02.03.2026;2;c;x;;;too long;\r\n"
    )
    fake.write("saved.csv", saved.encode("utf-8-sig"))
    await fake.batch(labels=LABELS, examples="saved.csv")
    assert [(row["label_2"], row["confidence"]) for row in fake.rows()] == [("dog", "1.0")] * 2


async def test_a_workbook_and_a_folder_are_matched_too(fake):
    fake.write("notes/a.txt", "one")
    await fake.batch("notes", "first.xlsx")
    fake.write("notes/b.txt", "two")
    await fake.batch("notes", examples="first.xlsx")
    assert (asked(fake), shown(fake)) == (["one", "two"], [("one", "a says done")])


async def test_extracted_fields_get_their_types_back(fake):
    types = {
        "code": "string",
        "n": "number",
        "ok": "boolean",
        "tags": "array",
        "note": ["string", "null"],
        "m": "number",
    }
    schema = {"properties": {name: {"type": kind} for name, kind in types.items()}}
    fake.write("in.csv", "text\none\n")
    fake.write("fixed.csv", 'text,code,n,ok,tags,note,m,error\none,12,4.5,TRUE,"[""a""]",,,\n')
    await fake.batch(output="out.jsonl", schema=schema, examples="fixed.csv")
    expected = {"code": "12", "n": 4.5, "ok": True, "tags": ["a"], "note": None, "m": None}
    assert expected.items() <= fake.rows("out.jsonl")[0].items()


async def test_thousands_of_examples_give_the_prompt_a_few_of_each_label(fake):
    rows = [{"text": f"row {n}", "label": LABELS[n < 3], "confidence": 0.9, "error": None} for n in range(3000)]
    rows += [rows[5], {**rows[5], "label": "dog"}, rows[5]]
    fake.write("fixed.jsonl", "\n".join(map(json.dumps, rows)))
    fake.write("in.txt", "row 5\nrow 2999\ncat")
    summary = await fake.batch("in.txt", labels=LABELS, examples="fixed.jsonl")
    assert "Examples: 3,000; the prompt has 10." in summary.text
    assert [row["label"] for row in fake.rows()][:2] == ["dog", "cat"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label,error\none,cow,\n", "'cow', which is not among the labels"),
        ("text,output,error\none,cat,\n", "no column 'label'"),
        ("text,label,error\none,,empty\n", "no row with an answer"),
        ("id,body,label,error\n1,one,cat,\n", "lacks the text"),
    ],
)
async def test_examples_that_cannot_be_used_say_why(fake, content, cause):
    fake.write("in.csv", "text\none\n")
    fake.write("fixed.csv", content)
    with pytest.raises(UsageError, match=cause):
        await fake.batch(labels=LABELS, examples="fixed.csv")
