from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.inference.reasoning import MARKERS, Splitter

FRAGMENTS = [*MARKERS, *MARKERS.values(), "<", "</th", "[", "[End", " ", "\n", "a", "é", "<|channel>"]


def split(*pieces):
    splitter = Splitter()
    parts = [*map(splitter.feed, pieces), splitter.finish()]
    return "".join(reasoning for reasoning, _ in parts), "".join(answer for _, answer in parts)


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join), st.lists(st.integers(0, 60)))
def test_any_chunking_gives_the_same_split(text, cuts):
    edges = [0, *sorted(cuts), len(text) + 60]
    assert split(*(text[start:end] for start, end in pairwise(edges))) == split(text)
    assert split(*text) == split(text)


@pytest.mark.parametrize(("opener", "closer"), MARKERS.items())
def test_each_marker_sets_reasoning_apart(opener, closer):
    assert split(f"\n{opener}why{closer}\n\nbecause") == ("why", "because")


def test_a_marker_quoted_in_the_answer_is_left_alone():
    assert split("Use <think>x</think> tags") == ("", "Use <think>x</think> tags")


def test_unfinished_reasoning_is_never_the_answer():
    assert split("<think>and on </thi") == ("and on </thi", "")


def test_an_answer_that_only_begins_like_a_marker_is_kept():
    assert split("<th") == ("", "<th")


def test_the_first_line_keeps_its_indentation():
    assert split("\n\n    return 1") == ("", "    return 1")
