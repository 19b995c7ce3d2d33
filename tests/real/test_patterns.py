"""A schema's patterns, on the real engine's grammar."""

import re

PATTERNS = {
    "shorthand": r"^\d{4}$",
    "in_brackets": r"^[\d\-]{3}\s[^\W\d]$",
    "escaped_signs": r"^\#\d\/\d\-\d\.\+$",
    "lazy": r"^(?:\d{1,2}?:){1,2}?\d$",
    "named": r"^(?P<hour>[01]\d)h$",
    "two_anchored": r"^\d{3}$|^none$",
    "unanchored": "late",
    "flags": r"(?i)^[a-c]{2}\d$",
    "lookahead": r"^(?!0{9})\d{2}$",
    "dot": r"^.{1,20}$",
    "quote_and_backslash": r'^"\d\\\d"$',
    "empty_choice": r"^(x|)\d()$",
    "empty_loop": r"^\d(\.?,?)*$",
    "large_counts": r"^\d(a{0,900}b{0,900}c{0,900}d)?e{0,2000}$",
    "scripts": r"^[α-ω]😀é{2}$",
}


def schema_of(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


async def test_every_kind_of_pattern_steers_the_model(real):
    real.write("in.txt", "The parcel is late.")
    for name, pattern in PATTERNS.items():
        await real.batch("in.txt", f"{name}.jsonl", schema=schema_of(code={"type": "string", "pattern": pattern}))
        (row,) = real.rows(f"{name}.jsonl")
        assert not row["error"], name
        assert re.search(pattern, row["code"])


async def assert_a_pattern_holds_deep_in_a_schema(world):
    world.write("in.txt", "Call extension 4471-B today.")
    schema = schema_of(extensions={"type": "array", "items": {"$ref": "#/$defs/four"}, "minItems": 1, "maxItems": 1})
    schema["$defs"] = {"four": {"type": "string", "pattern": r"^\d{4}$"}}
    await world.batch("in.txt", "out.jsonl", "Extract the extension.", schema=schema)
    assert world.rows("out.jsonl")[0]["extensions"] == ["4471"]


async def test_a_pattern_holds_deep_in_a_schema(real):
    await assert_a_pattern_holds_deep_in_a_schema(real)


async def test_a_pattern_holds_deep_in_a_schema_for_a_url_model(ollama):
    await assert_a_pattern_holds_deep_in_a_schema(ollama)
