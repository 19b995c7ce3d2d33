import asyncio
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.batch import bias, trie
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


def accuracy(shares, liking, corrected):
    rng = random.Random(0)
    truth = rng.choices(range(len(shares)), shares, k=256)
    rows = [[rng.gauss(liked + 2 * (index == true), 0.7) for index, liked in enumerate(liking)] for true in truth]
    added = bias.offsets(rows, [liking], [1] * len(shares)) if corrected else [0] * len(shares)
    return (
        sum(max(range(len(shares)), key=lambda i: row[i] + added[i]) == t for row, t in zip(rows, truth, strict=True))
        / 256
    )


def test_a_liking_is_corrected_when_the_labels_are_about_equally_common():
    liking = [1.5, 0, 0, -1, 0]
    assert accuracy([1] * 5, liking, True) > accuracy([1] * 5, liking, False) + 0.05


@pytest.mark.parametrize("liking", [[0, 0, 0], [1.5, 0, 0], [0, 1.5, 0], [-1, 1, 0]])
def test_the_correction_does_no_harm_when_nine_rows_in_ten_have_one_label(liking):
    assert accuracy([18, 1, 1], liking, True) >= accuracy([18, 1, 1], liking, False)


def test_the_summary_stays_short_and_keeps_ten_row_numbers():
    summary = Summary("out.csv", "tiny", 5000, finished=True)
    for number in range(5000):
        outcome = Outcome({"label": f"{number % 77}" + "long" * 20, "confidence": 1 - number / 5000})
        summary.add(number, f"{number} " * 99, outcome if number % 9 else Outcome(error="bad " * 99), is_labelled=True)
    assert len(summary.text) < 1500
    assert summary.text.count("\nrow 49") == 10
