import numpy as np
import pytest

from topicweft.kernels.ctm.logistic_normal import mixture_likelihood, set_dots
from topicweft.kernels.gibbs.lda import redraw
from topicweft.kernels.simd.lanes import LANES

SIZES = [1, 7, 8, 9, 16, 37]


def fenced(values):
    """A float32 copy with NaN on both sides, which a read past its end would spread and a write would spoil."""
    space = np.full(np.size(values) + 2 * LANES, np.nan, dtype=np.float32)
    inside = space[LANES:-LANES].reshape(np.shape(values))
    inside[...] = values
    return inside


def fence_stands(inside):
    return np.isnan(inside.base).sum() == 2 * LANES


@pytest.mark.parametrize("n_columns", SIZES)
def test_products_by_blocks_match_numpy(n_columns):
    rng = np.random.default_rng(n_columns)
    for n_rows in [0, *SIZES]:
        rows = fenced(rng.random((n_rows, n_columns)) * 10 ** rng.uniform(-12, 2, (n_rows, 1)))
        counts, shares = fenced(rng.uniform(1, 3, n_rows)), fenced(rng.dirichlet(np.ones(n_columns)))
        dots, gradient, expected = fenced(np.zeros(n_rows)), fenced(np.ones(n_columns)), rows.astype(float) @ shares
        set_dots(dots, rows, shares)
        value = mixture_likelihood(rows, counts, shares, gradient)
        np.testing.assert_allclose(dots, expected, rtol=1e-5)
        np.testing.assert_allclose(gradient, (counts / expected) @ rows, rtol=1e-5)
        assert value == pytest.approx(counts @ np.log(expected), rel=1e-6, abs=1e-6)
        assert fence_stands(dots) and fence_stands(gradient)


@pytest.mark.parametrize("n_topics", SIZES)
def test_each_topic_takes_its_share_of_the_unit_interval(n_topics):
    rng, n_draws, prior, stay = np.random.default_rng(n_topics), 4000, np.float32(0.3), np.float32(1.5)
    counts, factors = fenced(rng.poisson(2, n_topics)), fenced(rng.random(n_topics))
    sums, fractions = fenced(np.zeros(n_topics + LANES)), (np.arange(n_draws, dtype=np.float32) + 0.5) / n_draws
    for old in {0, n_topics // 2, n_topics - 1}:
        chances = np.where(np.arange(n_topics) == old, stay, (counts + prior) * factors)
        drawn = [redraw(counts, prior, factors, old, stay, fraction, sums) for fraction in fractions]
        np.testing.assert_allclose(np.bincount(drawn) / n_draws, chances / chances.sum(), atol=2 / n_draws)
    assert fence_stands(sums)
