from itertools import permutations, product

import numpy as np
import pytest

from topicweft.kernels.chain.baselines import (
    share_out_words,
    switching_forecast,
    switching_order_scores,
    switching_posteriors,
)
from topicweft.text.counting import count_matrix

SWITCH = 0.3
EMISSIONS = np.random.default_rng(0).random((6, 3))
STARTS = np.array([0, 4, 4, 6])
MIXES = np.array([[0.2, 0.5, 0.3], [0.3, 0.3, 0.4], [0.6, 0.0, 0.4]])


def enumerated(emissions, mix):
    """The likelihood, posteriors and expected draws, from every path of topics and switches."""
    n = len(emissions)
    total, posteriors, draws = 0.0, np.zeros((n, 3)), np.zeros(3)
    for topics, switches in product(product(range(3), repeat=n), product([True, False], repeat=n - 1)):
        chance = mix[topics[0]] * emissions[range(n), topics].prod()
        for before, topic, switched in zip(topics, topics[1:], switches, strict=False):
            chance *= SWITCH * mix[topic] if switched else (1 - SWITCH) * (topic == before)
        total += chance
        posteriors[range(n), topics] += chance
        draws += chance * np.bincount(topics, [True, *switches], minlength=3)
    return total, posteriors / total, draws / total


def test_posteriors_draws_and_likelihood_equal_an_enumeration():
    posteriors, draws, log_likelihood = switching_posteriors(EMISSIONS, STARTS, MIXES, SWITCH)
    first, last = enumerated(EMISSIONS[:4], MIXES[0]), enumerated(EMISSIONS[4:], MIXES[2])
    assert log_likelihood == pytest.approx(np.log(first[0] * last[0]))
    np.testing.assert_allclose(posteriors, np.vstack([first[1], last[1]]))
    np.testing.assert_allclose(draws, [first[2], np.zeros(3), last[2]])


def test_order_scores_equal_an_enumeration():
    orders = np.array(list(permutations(range(3))))
    expected = [np.log(enumerated(EMISSIONS[order], MIXES[0])[0]) for order in orders]
    np.testing.assert_allclose(switching_order_scores(EMISSIONS[:3], MIXES[0], SWITCH, orders), expected)


def test_the_forecast_is_a_distribution_over_documents():
    words = np.random.default_rng(1).dirichlet(np.ones(2), 3).T
    documents = product(range(2), repeat=4)
    forecasts = [switching_forecast(words[list(d)], STARTS[:2], MIXES[:1], SWITCH) for d in documents]
    assert np.exp(forecasts).sum() == pytest.approx(1)


def test_the_forecast_for_two_sentences_is_the_dirichlet_average():
    mixes = np.random.default_rng(0).dirichlet(MIXES[0], 200_000)
    first, second = EMISSIONS[:2]
    average = np.mean(SWITCH * (mixes @ first) * (mixes @ second) + (1 - SWITCH) * mixes @ (first * second))
    forecast = switching_forecast(EMISSIONS[:2], np.array([0, 2]), MIXES[:1], SWITCH)
    assert np.exp(forecast) == pytest.approx(average, rel=0.005)


def test_it_equals_the_dense_e_step():
    rng = np.random.default_rng(0)
    counts = count_matrix(rng.integers(7, size=30, dtype=np.int32), np.array([0, 12, 12, 30]), 7)
    words, mixes = rng.dirichlet(np.ones(7), 2).T.copy(), rng.dirichlet(np.ones(2), 3)
    by_document, by_word = np.zeros((3, 2)), np.zeros((7, 2))
    log_likelihood = share_out_words(counts.indptr, counts.indices, counts.data, words, mixes, by_document, by_word)

    joint = mixes[:, None, :] * words
    expected = counts.toarray()[..., None] * joint / joint.sum(axis=2, keepdims=True)
    np.testing.assert_allclose(by_document, expected.sum(axis=1))
    np.testing.assert_allclose(by_word, expected.sum(axis=0))
    assert log_likelihood == pytest.approx((counts.toarray() * np.log(joint.sum(axis=2))).sum())
