"""Extracted values that their row does not give."""

import pytest

from llm_gateway.batch.grounding import Grounding
from llm_gateway.batch.mentions import Mentions


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Sent by  RENÉE\nMüller.", "renee müller"),
        ("Ships to the U.S. only", "US"),
        ("订单寄到北京市", "北京"),
        ("Call (555) 010-2030", "5550102030"),
        ("It cost $1,250.50.", 1250.5),
        ("It cost $1,250.50.", "1250.50"),
        ("It cost $1,250.50.", "USD"),
        ("Es kostet 1.250,50 €", 1250.5),
        ("Il coûte 1\u202f250 €", 1250),
        ("₹1,25,000 in all", 125000),
        ("raised 2.5M", 2_500_000),
        ("two hundred and five boxes", 205),
        ("sizes 3,4,5", 4),
        ("a refund of 20", -20),
        ("due March 3rd, 2026", "2026-03-03"),
        ("am 9. Mai 2026", "2026-05-09"),
        ("on 9/5/26", "2026-05-09T00:00:00Z"),
        ("at 3pm", "15:00:00"),
        ("anything", ""),
    ],
)
def test_a_value_is_found_in_another_spelling(text, value):
    assert Mentions(text).has(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Where is my parcel?", "Your parcel"),
        ("Where is my parcel?", 1000),
        ("Where is my parcel?", "USD"),
        ("What is the status?", "US"),
        ("Order 12345", "234"),
        ("It cost 125", "12.5"),
        ("It cost 1,000,000", 1000),
        ("It cost 1,000,000", "1000"),
        ("due March 3rd", "2023-03-03"),
        ("due March 3rd, 2026", "2026-04-03"),
    ],
)
def test_an_invented_value_is_not_found(text, value):
    assert not Mentions(text).has(value)


def test_only_values_that_should_be_copied_are_checked_however_deep():
    text = {"type": "string"}
    properties = {
        "shortSummary": text,
        "line": text | {"description": "The complaint, in your own words"},
        "advice": text | {"x-written": True},
        "note": text | {"x-written": False},
        "stars": {"type": "integer", "minimum": 1, "maximum": 5},
        "items": {"type": "array", "items": {"$ref": "#/$defs/item"}},
    }
    item = {"properties": {"size": {"anyOf": [{"enum": ["big"]}, {"type": "null"}]}}}
    fields = dict.fromkeys(("shortSummary", "line", "advice", "note"), "made up") | {"stars": 4, "paid": True}
    fields["items"] = [{"name": "Lamp", "size": "big", "price": None}, {"name": "desk", "price": 30}]
    grounding = Grounding({"properties": properties, "$defs": {"item": item}})
    assert grounding.missing("A lamp for 30", fields) == ["note", "items[1].name"]


@pytest.mark.parametrize("kind", ["string", ["string", "null"]])
async def test_a_flagged_row_keeps_its_value_and_is_no_failure(fake, kind):
    fake.fake_model("a", answer='{"city": "Oslo"}')
    fake.write("in.txt", "Flying to oslo\nStaying home\n")
    summary = await fake.batch("in.txt", schema={"properties": {"city": {"type": kind}}})
    assert [list(row.values())[1:] for row in fake.rows()] == [["Oslo", "", ""], ["Oslo", "", "city"]]
    assert (summary.failed, summary.flagged, "Check 2 (city)" in summary.text) == (0, 1, True)
    assert ("write null" in str(fake.journal("prompt"))) == ("null" in kind)
