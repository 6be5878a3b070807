import numpy as np
import pytest
from scipy.special import digamma, gammaln

from topicweft.kernels.chain.emissions import expect_logs, set_log_mixture, share_out, smooth
from topicweft.kernels.ctm.variational import LEAST_PROBABILITY, divide_columns, smooth_and_sum, sum_logs

rng = np.random.default_rng(0)
COUNTS, PRIOR = 10 ** rng.uniform(-8, 8, (4, 37)), 10 ** rng.uniform(-6, 1, (4, 37))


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


def test_the_correlated_models_columns_match_numpy():
    counts = (10 ** np.random.default_rng(1).uniform(-20, 3, (101, 13))).astype(np.float32)
    counts[:60, 0] = 0
    smoothed = counts + np.float32(1e-11)
    sizes = smooth_and_sum(counts, np.float32(1e-11))
    np.testing.assert_allclose(sizes, smoothed.sum(axis=0, dtype=float), rtol=1e-13)
    divide_columns(counts, sizes.astype(np.float32))
    np.testing.assert_allclose(counts, np.maximum(smoothed / sizes, LEAST_PROBABILITY), rtol=1e-6)
    assert sum_logs(counts) == pytest.approx(np.log(counts, dtype=float).sum(), rel=1e-13)
