import asyncio
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.batch import trie
from llm_gateway.batch.job import Outcome
from llm_gateway.batch.summary import Summary

END = 9


@given(
    st.lists(st.lists(st.integers(0, 2), max_size=4).map(tuple), min_size=2, max_size=12, unique=True), st.integers()
)
def test_the_likeliest_label_is_found_whatever_the_labels_share(starts, seed):
    def scores_at(node):
        return [random.Random(f"{seed}{child.path}").uniform(-5, 0) for child in node.children]

    def every(node, probability):
        if not node.children:
            return {node.labels[0]: probability}
        shares = map(math.exp, trie.normalised(scores_at(node)))
        return {
            k: p
            for child, share in zip(node.children, shares, strict=True)
            for k, p in every(child, probability * share).items()
        }

    async def scores(node):
        return scores_at(node)

    root = trie.build([(*start, END) for start in starts])
    expected = every(root, 1)
    label, confidence = asyncio.run(trie.likeliest(root, scores))
    assert (len(expected), sum(expected.values())) == (len(starts), pytest.approx(1))
    assert confidence == pytest.approx(expected[label]) == max(expected.values())


def test_the_summary_stays_short_and_keeps_ten_row_numbers():
    summary = Summary("out.csv", "tiny", 5000, finished=True)
    for number in range(5000):
        outcome = Outcome({"label": f"{number % 77}" + "long" * 20, "confidence": 1 - number / 5000})
        summary.add(number, f"{number} " * 99, outcome if number % 9 else Outcome(error="bad " * 99), is_labelled=True)
    assert len(summary.text) < 1500
    assert summary.text.count("\nrow 49") == 10
