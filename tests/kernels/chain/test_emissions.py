from itertools import pairwise

import numpy as np
import pytest
from scipy.special import digamma, gammaln

from topicweft.arrays.ragged import offsets
from topicweft.kernels.chain.emissions import (
    expect_logs,
    mixed_counts,
    mixed_emissions,
    set_log_mixture,
    share_out,
    shares_elsewhere,
    smooth,
    sum_rows,
)

rng = np.random.default_rng(0)
STARTS = offsets([4, 0, 300, 1, 7])
WORDS = rng.integers(0, 9, STARTS[-1], dtype=np.int32)
TABLE, POSTERIORS, ODDS = rng.random((9, 3)), rng.random((5, 3)), rng.random(len(WORDS)) * 1000
SENTENCES = np.repeat(np.arange(5), np.diff(STARTS))
COUNTS, PRIOR = 10 ** rng.uniform(-8, 8, (4, 37)), 10 ** rng.uniform(-6, 1, (4, 37))


@pytest.mark.parametrize("n_states", [3, 8, 21, 30])
def test_sums_are_a_product_with_the_counts(n_states):
    table, counts = np.random.default_rng(n_states).random((9, n_states)), np.zeros((5, 9))
    np.add.at(counts, (SENTENCES, WORDS), 1)
    np.testing.assert_allclose(sum_rows(WORDS, STARTS, table), counts @ table)


def test_the_mixture_token_by_token():
    ratios = ODDS[:, None] * TABLE[WORDS]
    shares = POSTERIORS[SENTENCES] * ratios / (1 + ratios)
    counts, logs = np.zeros((9, 3)), np.zeros((5, 3))
    np.add.at(counts, WORDS, shares)
    np.add.at(logs, SENTENCES, np.log1p(ODDS[:, None] * np.maximum(TABLE[WORDS] - shares, 0)))
    np.testing.assert_allclose(mixed_counts(WORDS, STARTS, ODDS, TABLE, POSTERIORS), counts)
    np.testing.assert_allclose(mixed_emissions(WORDS, STARTS, ODDS, TABLE, POSTERIORS), logs)


def test_shares_come_from_the_other_sentences_of_the_same_document():
    background = np.arange(9.0)
    found = shares_elsewhere(WORDS, STARTS, np.array([0, 2, 2, 5]), background)
    np.testing.assert_array_equal(found[:4], background[WORDS[:4]])
    for first, stop in pairwise(STARTS[2:]):
        others = np.concatenate([WORDS[4:first], WORDS[stop:]])
        np.testing.assert_allclose(found[first:stop], [np.mean(others == word) for word in WORDS[first:stop]])


@pytest.mark.parametrize("pi", [0.3, 1.0])
def test_the_mixture_and_its_shares_follow_equations_2_and_4(pi):
    words, in_sentences = 10 ** rng.uniform(-100, 0, (4, 307)), rng.random((300, 3))
    mixture = pi * words[:-1, 7:] + (1 - pi) * words[-1, 7:]
    logs, counts = np.empty((300, 3)), np.zeros((4, 307))
    set_log_mixture(logs, words, pi, 7, np.empty(300))
    share_out(in_sentences, words, pi, 7, counts)
    np.testing.assert_allclose(logs, np.log(mixture).T, rtol=1e-14)
    np.testing.assert_allclose(counts[:-1, 7:], in_sentences.T * pi * words[:-1, 7:] / mixture, rtol=1e-13)
    np.testing.assert_allclose(counts.sum(axis=0), np.r_[np.zeros(7), in_sentences.sum(axis=1)], rtol=1e-13)


def test_smoothing_adds_the_prior_to_the_counts():
    found, expected = np.empty(COUNTS.shape), (COUNTS + PRIOR) / (COUNTS + PRIOR).sum(axis=1, keepdims=True)
    assert smooth(COUNTS, PRIOR, 1e-300, found) == pytest.approx((PRIOR * np.log(expected)).sum(), rel=1e-13)
    np.testing.assert_allclose(found, expected, rtol=1e-13)


@pytest.mark.parametrize("scale", [1e-7, 1])
def test_expected_logs_match_scipy(scale):
    counts, found = scale * COUNTS, np.empty(COUNTS.shape)
    totals = (counts + PRIOR).sum(axis=1, keepdims=True)
    logs = digamma(counts + PRIOR) - digamma(totals)
    expected = gammaln(counts + PRIOR).sum() - gammaln(totals).sum() - (counts * logs).sum()
    assert expect_logs(counts, PRIOR, 1e-100, found) == pytest.approx(expected, abs=1e-9 + 1e-13 * counts.sum())
    np.testing.assert_allclose(found, np.maximum(np.exp(logs), 1e-100), rtol=1e-11)
