"""The shortcut's statistics, on made-up vectors with a cluster for each topic. A sample can mislead, so each promise is
a rate over many seeds."""

import asyncio
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.batch.shortcut import checking, ruling, sample
from llm_gateway.batch.shortcut.audit import RISK, Audit
from llm_gateway.batch.shortcut.classifier import Known
from llm_gateway.batch.shortcut.verdict import Refusal

ROWS, TOPICS = 1000, 6


class Case:
    """The model is right and sure, until a test changes `said` and `confidences`."""

    def __init__(self, seed, shares=(1,) * TOPICS):
        self.rng = np.random.default_rng(seed)
        self.centres = self.rng.normal(size=(len(shares), 32))
        self.truth = self.rng.choice(len(shares), ROWS, p=np.divide(shares, sum(shares)))
        self.rows = self.around(self.truth)
        self.said, self.confidences = self.truth, np.ones(ROWS)
        self.asked = []

    def around(self, topics):
        vectors = self.centres[topics] + self.rng.normal(0, 0.9, (len(topics), 32))
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def relabel(self, count, label):
        """Rows that no vector tells from the others, and of which the model is unsure."""
        rows = self.rng.choice(np.flatnonzero(self.truth != label), count, replace=False)
        self.truth[rows], self.confidences[rows] = label, self.rng.uniform(0.6, 0.94, count)
        return rows

    def weaken(self):
        """Often wrong, and more often than it thinks, though seldom when it is sure."""
        self.confidences = np.minimum(1, self.rng.uniform(0.3, 1.15, ROWS))
        is_wrong = self.rng.random(ROWS) > self.confidences**1.5
        self.said = np.where(is_wrong, (self.truth + self.rng.integers(1, TOPICS, ROWS)) % TOPICS, self.truth)

    def labelled(self, *, is_weak=False):
        """Each row's label in the end."""

        async def ask(rows):
            self.asked += rows
            return [(self.said[row], self.confidences[row]) for row in rows]

        names = np.arange(len(self.centres))
        known = Known(self.around(names), names)
        self.ruling = asyncio.run(ruling.rule(self.rows, known, len(names), ask, is_weak=is_weak))
        assert len(set(self.asked)) == len(self.asked)
        if isinstance(self.ruling, Refusal):
            return self.said
        labels = self.ruling.verdict.chances.argmax(axis=1)
        for row in self.asked:
            answer = self.said[row], self.confidences[row]
            if self.ruling.is_imitation or not checking.overrules((labels[row], 1), answer):
                labels[row] = self.said[row]
        return labels


def rate(promise, seeds=20, **options):
    return np.mean([promise(Case(seed, **options)) for seed in range(seeds)])


@given(st.integers(1, 60), st.integers(0, 20))
def test_so_many_hits_would_be_a_one_in_sixty_chance_at_the_lower_bound(hits, misses):
    trials = hits + misses
    bound = sample.lower_bound(hits, trials)
    chance = sum(math.comb(trials, n) * bound**n * (1 - bound) ** (trials - n) for n in range(hits, trials + 1))
    assert chance == pytest.approx(1 / 60, rel=1e-3)


@given(st.integers(200, 3000), st.integers(0, 8))
def test_an_audit_is_the_least_sample_that_would_hardly_find_so_few_differences(rows, found):
    size = Audit(np.zeros(rows, np.intp), np.array([rows])).size_for_all(np.ones(found, np.intp))
    differing = found + rows // 100 + 1

    def chance(size):
        ways = sum(math.comb(size, n) * math.comb(rows - size, differing - n) for n in range(found + 1))
        return ways / math.comb(rows, differing)

    assert chance(size) <= RISK / (found + 1) / (found + 2) < chance(size - 1)


def test_labels_by_topic_are_learnt_from_a_minority_of_rows():
    assert rate(lambda case: np.mean(case.labelled() == case.truth) >= 0.99 and len(case.asked) < ROWS / 2) >= 0.8


@pytest.mark.parametrize("count", [15, 25, 100])
def test_a_rule_that_the_model_follows_unsurely_costs_at_most_one_row_in_a_hundred(count):
    def promise(case):
        case.relabel(count, 0)
        return np.mean(case.labelled() != case.truth) <= 0.01

    assert rate(promise) >= 0.85


@pytest.mark.parametrize("count", [0, 5, 20])
def test_a_label_too_rare_to_be_audited_ends_the_shortcut(count):
    def promise(case):
        case.relabel(count, 3)
        return all(case.labelled() == case.truth) and isinstance(case.ruling, Refusal)

    assert rate(promise, seeds=5, shares=(1, 1, 1, 0)) == 1


def test_a_model_is_not_taken_for_weak_however_its_answers_look():
    def promise(case):
        case.weaken()
        return all(case.labelled() == case.said)

    assert rate(promise, seeds=5) == 1


def test_a_weak_model_is_bettered_and_asked_only_for_a_sample():
    def promise(case):
        case.weaken()
        return np.mean(case.labelled(is_weak=True) == case.truth) > 0.95 and len(case.asked) < ROWS / 3

    assert rate(promise) >= 0.8


def test_a_weak_model_is_not_overruled_where_labels_do_not_go_by_topic():
    def promise(case):
        case.truth = case.rng.permutation(case.truth)
        case.weaken()
        return all(case.labelled(is_weak=True) == case.said)

    assert rate(promise, seeds=5) == 1


def test_a_classifier_that_gets_only_the_easy_rows_right_does_not_overrule_a_weak_model():
    def promise(case):
        is_hard = case.rng.random(ROWS) < 0.5
        case.truth[is_hard] = case.rng.permutation(case.truth[is_hard])
        case.said = np.where(is_hard & (case.rng.random(ROWS) < 0.25), (case.truth + 1) % TOPICS, case.truth)
        case.confidences = np.where(is_hard, 0.75, 0.99)
        return all(case.labelled(is_weak=True) == case.said)

    assert rate(promise) >= 0.8


def test_a_weak_models_sure_answers_stand_for_a_rare_label_that_no_vector_shows():
    def share_kept(case):
        case.weaken()
        rare = case.rng.choice(ROWS, ROWS // 30, replace=False)
        case.said[rare], case.confidences[rare] = TOPICS, 0.99
        return np.mean(case.labelled(is_weak=True)[rare] == TOPICS)

    assert rate(share_kept, shares=(1,) * TOPICS + (0,)) > 0.8
