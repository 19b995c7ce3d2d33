"""The shortcut's statistics, on made-up vectors with a cluster for each topic."""

import asyncio
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.batch.shortcut import audit, ruling
from llm_gateway.batch.shortcut.classifier import Known

ROWS, TOPICS = 1500, 6


class Case:
    def __init__(self, seed, shares=(1,) * TOPICS):
        self.rng = np.random.default_rng(seed)
        self.centres = self.rng.normal(size=(len(shares), 64))
        self.truth = self.rng.choice(len(shares), ROWS, p=np.divide(shares, sum(shares)))
        self.rows = self.around(self.truth)
        self.asked = []

    def around(self, topics):
        vectors = self.centres[topics] + self.rng.normal(0, 1.3, (len(topics), 64))
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def labelled(self, said=None, confidences=None):
        """Each row's label in the end. The model is right and sure, unless told otherwise."""
        said = self.truth if said is None else said
        confidences = np.ones(ROWS) if confidences is None else confidences

        async def ask(rows):
            self.asked += rows
            return [(said[row], confidences[row]) for row in rows]

        names = np.arange(len(self.centres))
        self.ruling = asyncio.run(ruling.rule(self.rows, Known(self.around(names), names), len(names), ask))
        choices = self.ruling.choices if self.ruling else {}
        return np.array([choices[row][0] if row in choices else said[row] for row in range(ROWS)])


@pytest.fixture(params=range(3))
def seed(request):
    return request.param


@given(st.integers(1, 60), st.integers(0, 20))
def test_so_many_hits_would_be_a_one_in_sixty_chance_at_the_lower_bound(hits, misses):
    trials = hits + misses
    rate = audit.lower_bound(hits, trials)
    chance = sum(math.comb(trials, n) * rate**n * (1 - rate) ** (trials - n) for n in range(hits, trials + 1))
    assert chance == pytest.approx(1 / 60, rel=1e-3)


def test_labels_by_topic_are_learnt_from_a_minority_of_rows_each_asked_once(seed):
    case = Case(seed)
    assert np.mean(case.labelled() == case.truth) >= 0.99
    assert len(set(case.asked)) == len(case.asked) < ROWS / 3
    assert len(case.ruling.choices) == ROWS - len(case.asked)


def test_labels_that_do_not_go_by_topic_are_refused(seed):
    case = Case(seed)
    case.labelled(case.rng.permutation(case.truth))
    assert case.ruling is None


def test_a_topic_on_one_row_in_a_hundred_is_found(seed):
    case = Case(seed, (33, 33, 33, 1))
    assert all(case.labelled()[case.truth == 3] == 3)


def test_a_label_on_one_row_in_a_hundred_that_no_vector_shows_is_not_swallowed(seed):
    case = Case(seed, (1, 1, 1, 0))
    case.truth[case.rng.choice(ROWS, ROWS // 100, replace=False)] = 3
    assert all(case.labelled() == case.truth)


def test_a_label_that_no_row_has_does_not_stop_the_shortcut(seed):
    case = Case(seed, (1, 1, 1, 0))
    assert all(case.labelled() == case.truth)
    assert len(case.ruling.choices) > ROWS / 2


def test_a_model_that_is_right_but_never_sure_is_not_overruled(seed):
    case = Case(seed)
    odd = case.rng.random(ROWS) < 0.05
    case.truth[odd] = (case.truth[odd] + 1) % TOPICS
    assert all(case.labelled(confidences=case.rng.uniform(0.3, 0.8, ROWS)) == case.truth)


def test_a_label_that_the_model_gives_rightly_but_never_surely_is_not_swallowed(seed):
    case = Case(seed, (1, 1, 1, 0))
    case.truth[case.rng.random(ROWS) < 0.15] = 3
    assert all(case.labelled(confidences=np.where(case.truth == 3, 0.5, 0.999)) == case.truth)


def weak_answers(case):
    """Often wrong, and more often than it thinks, though seldom when it is sure."""
    confidences = np.minimum(1, case.rng.uniform(0.3, 1.15, ROWS))
    is_wrong = case.rng.random(ROWS) > confidences**1.5
    return np.where(is_wrong, (case.truth + case.rng.integers(1, TOPICS, ROWS)) % TOPICS, case.truth), confidences


def test_a_weak_model_is_bettered_and_asked_only_for_the_audit(seed):
    case = Case(seed)
    said, confidences = weak_answers(case)
    assert np.mean(case.labelled(said, confidences) == case.truth) > 0.96 > 0.75 > np.mean(said == case.truth)
    assert len(set(case.asked)) == len(case.asked) < ROWS / 6


def test_a_weak_model_is_not_overruled_where_labels_do_not_go_by_topic(seed):
    case = Case(seed)
    case.truth = case.rng.permutation(case.truth)
    case.labelled(*weak_answers(case))
    assert case.ruling is None


def test_a_classifier_that_gets_only_the_easy_rows_right_does_not_overrule_a_model_in_doubt(seed):
    case = Case(seed)
    is_hard = case.rng.random(ROWS) < 0.5
    case.truth[is_hard] = case.rng.permutation(case.truth[is_hard])
    said = np.where(is_hard & (case.rng.random(ROWS) < 0.25), (case.truth + 1) % TOPICS, case.truth)
    assert all(case.labelled(said, np.where(is_hard, 0.75, 0.99)) == said)


def test_a_weak_models_sure_answers_stand_for_a_rare_label_that_no_vector_shows(seed):
    case = Case(seed, (1, 1, 1, 1, 1, 1, 0))
    said, confidences = weak_answers(case)
    rare = case.rng.choice(ROWS, ROWS // 30, replace=False)
    said[rare], confidences[rare] = TOPICS, 0.99
    assert np.mean(case.labelled(said, confidences)[rare] == TOPICS) > 0.8


def good_answers(case, is_hard):
    """Sure and right, but for the hard rows. Of those it gets as many wrong as it expects to."""
    confidences = np.where(is_hard, case.rng.uniform(0.6, 0.9, ROWS), 0.999)
    is_wrong = is_hard & (case.rng.random(ROWS) > confidences)
    return np.where(is_wrong, (case.truth + 1) % TOPICS, case.truth), confidences


def test_the_slips_of_a_good_model_in_doubt_do_not_fail_the_audit(seed):
    case = Case(seed)
    said, confidences = good_answers(case, case.rng.random(ROWS) < 0.15)
    assert np.mean(case.labelled(said, confidences) == case.truth) > np.mean(said == case.truth)
    assert len(case.ruling.choices) > ROWS / 2


def test_a_good_model_that_doubts_the_close_calls_is_not_taken_for_a_weak_one(seed):
    case = Case(seed)
    is_hard, other = case.rng.random(ROWS) < 0.35, (case.truth + 1) % TOPICS
    between = case.rows + case.around(other)
    case.rows[is_hard] = (between / np.linalg.norm(between, axis=1, keepdims=True))[is_hard]
    confidences = np.where(is_hard, case.rng.uniform(0.6, 0.9, ROWS), 0.999)
    assert np.mean(case.labelled(confidences=confidences) == case.truth) >= 0.99
