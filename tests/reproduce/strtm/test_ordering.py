import logging

import numpy as np
import pytest
from scipy.stats import kendalltau

from tests.invented import reviews, small_model
from topicweft.corpus import Corpus, Document
from topicweft.reproduce.strtm.ordering import best_at_random, candidate_orders, kendall_tau, ordering_scores


def test_tau_of_worked_cases_and_against_scipy():
    assert [kendall_tau(order) for order in ([0, 1], [2, 1, 0], [1, 0, 2, 3, 4])] == [1, -1, 0.8]
    order = np.random.default_rng(0).permutation(30)
    assert kendall_tau(order) == pytest.approx(kendalltau(order, np.arange(30)).statistic)


@pytest.mark.parametrize(("n_sentences", "n_orders"), [(2, 2), (5, 120), (6, 201), (40, 201)])
def test_candidates_are_distinct_orders_with_the_original_among_them(n_sentences, n_orders):
    orders = candidate_orders(n_sentences, np.random.default_rng(0))
    assert len(orders) == len(set(map(tuple, orders))) == n_orders
    assert (np.sort(orders) == np.arange(n_sentences)).all()
    assert list(range(n_sentences)) in orders.tolist()


def test_scores_that_differ_by_rounding_tie():
    rng = np.random.default_rng(0)
    assert {best_at_random(np.array([-50 + 1e-13, -50.001, -50]), rng) for _ in range(40)} == {0, 2}


@pytest.mark.parametrize("method", ["plsa", "nb-em"])
def test_a_model_that_scores_all_orders_alike_gets_a_tau_near_0_and_says_so(method, caplog):
    with caplog.at_level(logging.WARNING):
        scores = ordering_scores(small_model(method).fit(reviews()), reviews(600, seed=1))
    assert scores[["tau", "free_tau"]].mean().abs().max() < 0.05
    assert "every order of a document the same probability" in caplog.text


def test_htmm_gains_nothing_from_tying_with_the_reverse():
    short = Corpus(document for document in reviews(600, seed=1) if len(document.sentences) <= 5)
    scores = ordering_scores(small_model("htmm").fit(reviews()), short)
    assert scores[["tau", "free_tau"]].mean().abs().max() < 0.1


def test_a_model_that_knows_the_order_scores_high_and_single_sentences_are_left_out():
    test = Corpus([Document("single", ("Ordered it.",)), *reviews(40, seed=1)])
    scores = ordering_scores(small_model("lperm").fit(reviews(200)), test)
    assert scores["id"].tolist() == [document.id for document in test[1:]]
    assert scores[["tau", "free_tau"]].mean().min() > 0.6
