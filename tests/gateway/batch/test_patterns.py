import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.batch.patterns import for_grammar, rewrite
from llm_gateway.batch.schema import Schema

# Groups, bars, counts, and brackets in which every sign is spelled as a number.
PLAIN = re.compile(r"\^(?:[(|)]|\{\d+,\d*\}|\[(?:[\w-]|\\x..|\\u....|[\U00010000-\U0010ffff])+\])*\$")
TEXTS = st.text('aB7 -]"\\\té😀', max_size=5)
ESCAPES = [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\-", r"\\", r"\t", r"\x37"]
BRACKETS = [r"[\d-]", r"[^\s]", "[^a]", "[]a]", r"[\w\"]", r"[a-z\]]"]
SINGLES = st.sampled_from([*'aB7 -]"é😀.', *ESCAPES, *BRACKETS, "(?i:b)"])
COUNTS = st.sampled_from(["", "", "?", "+", "*", "+?", "??", "{2}", "{,2}", "{1,2}?", "{2,}"])


def groups(inner):
    opening = st.sampled_from(["(", "(?:"])
    return st.builds("{}{}{}){}".format, opening, SINGLES, inner, COUNTS) | st.builds("({}|{})".format, inner, inner)


BODIES = st.recursive(st.lists(st.builds(str.__add__, SINGLES, COUNTS), max_size=2).map("".join), groups, max_leaves=3)
CHOICES = st.builds("{}{}{}".format, st.sampled_from(["^", "^", ""]), BODIES, st.sampled_from(["$", "$", ""]))


def allows(pattern, text):
    """As the engine does it: on the JSON text between the quotes."""
    return bool(re.fullmatch(rewrite(pattern), json.dumps(text, ensure_ascii=False)[1:-1]))


@given(st.lists(CHOICES, min_size=1, max_size=2).map("|".join), st.lists(TEXTS, min_size=20, max_size=20))
def test_the_plain_form_allows_the_same_strings(pattern, texts):
    assert PLAIN.fullmatch(rewrite(pattern))
    assert [allows(pattern, text) for text in texts] == [bool(re.search(pattern, text, re.ASCII)) for text in texts]


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"(?i)^[a-f]{2}$", "aF", "aG"),
        (r"(^\d$)|(^$)", "", "12"),
        (r"\A(?P<year>\d{4})\Z", "1999", "99"),
        (r"^(?=.*\d)\w{3}$", "a1b", "a1"),
        (r"\b\d{3}\b", "no. 123", "12"),
        (r"^(\d*,?)*$", "1,22", "a"),
        (r"^a{1,5000}$", "a" * 3000, ""),
        (r"^a{}{x$", "a{}{x", "a"),
    ],
)
def test_rarer_forms_keep_what_a_grammar_can_say(pattern, good, bad):
    assert PLAIN.fullmatch(rewrite(pattern))
    assert (allows(pattern, good), allows(pattern, bad)) == (True, False)


@pytest.mark.parametrize("pattern", ["^.+$", "^[^,]+$", r"^\S+$"])
def test_no_pattern_takes_the_closing_quote(pattern):
    assert not re.fullmatch(rewrite(pattern), 'a"}')


def test_limits_on_length_become_the_counts_of_a_repeated_character():
    assert for_grammar({"pattern": r"^\d+$", "minLength": 2, "maxLength": 6})["pattern"] == "^([0-9]{2,6})$"


def test_what_no_grammar_can_say_is_still_held_against_the_reply():
    schema = Schema({"properties": {"twice": {"type": "string", "pattern": r"^(\w)\1$"}}})
    assert schema.for_grammar == {"properties": {"twice": {"type": "string"}}}
    assert schema.parse('{"twice": "aa"}')[1] is None
    assert "does not match" in schema.parse('{"twice": "ab"}')[1]


def test_patterns_are_found_anywhere_and_data_is_left_alone():
    def schema(pattern):
        field, data = {"pattern": pattern}, {"pattern": r"\d"}
        properties = {"pattern": field, "enum": {"items": {"anyOf": [field]}}, "fixed": {"const": data, "enum": [data]}}
        return {"properties": properties, "$defs": {"default": field}, "additionalProperties": field}

    assert for_grammar(schema(r"^\d$")) == schema("^([0-9])$")
