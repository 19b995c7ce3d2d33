import json

import pytest

from llm_gateway.documents.passages import Kind, split

PARCELS = [{"id": f"p-{n}", "note": 'a "}" and [', "scans": [{"at": f"depot-{n}"}]} for n in range(30)]


def pieces(text, kind=Kind.JSON):
    return [(found.title, text[found.start : found.end]) for found in split(text, "-", kind)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(PARCELS),
        json.dumps(PARCELS, indent=2),
        json.dumps({"data": {"parcels": PARCELS}}, separators=(",", ":")),
        json.dumps({parcel["id"]: {**parcel, "scans": parcel["scans"][0]["at"]} for parcel in PARCELS}, indent=1),
        json.dumps({parcel["id"]: parcel for parcel in PARCELS}, indent=1),
        "\n".join(map(json.dumps, PARCELS)),
        "\n".join(json.dumps(parcel, indent=2) for parcel in PARCELS),
        json.dumps(PARCELS, indent=2).replace('"note"', '"pin": …, "note"')[2:-2],
    ],
    ids=range(8),
)
def test_each_record_is_one_passage(text):
    found = pieces(text)
    assert len(found) == 30
    assert all(f'"p-{n}"' in piece and f'"depot-{n}"' in piece for n, (_, piece) in enumerate(found))


def test_a_record_is_titled_by_its_path():
    found = pieces(json.dumps({"data": {"parcels": ["a,b", [1, 2], *PARCELS[:2]]}, "total": 2}))
    assert [title for title, piece in found if "p-1" in piece] == [("data", "parcels", "[3]")]
    assert found[-1] == ((), ' "total": 2}')


def test_a_row_keeps_the_lines_of_a_quoted_cell_and_a_stray_quote_joins_no_rows():
    rows = ["id,note,n\n", '1,"two\n""lines""",3\n', '2,"open,3\n', "3,plain,3\n", '4,"a, b",3\n']
    assert [piece for _, piece in pieces("".join(rows), Kind.TABLE)] == rows
