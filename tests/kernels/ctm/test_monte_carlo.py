import numpy as np
from scipy.special import softmax
from scipy.stats import norm

from topicweft.kernels.ctm.monte_carlo import MOST_SHARED, responsibilities, slice_chains, sweep_loadings

ROWS = np.array([[0.7, 0.1, 0.05], [0.2, 0.1, 0.9], [0.1, 0.8, 0.05]], dtype=np.float32)


def test_slice_chains_reach_the_posterior_that_importance_sampling_gives():
    rng, n_chains, own = np.random.default_rng(0), 4000, np.array([0, 0, 0, 1], dtype=np.int32)
    mean, covariance = np.array([0.5, 0, -0.5], dtype=np.float32), [[2, 1, 0], [1, 2, 0], [0, 0, 1]]
    draws = rng.multivariate_normal(np.zeros(3), covariance, 200_000).astype(np.float32)
    weights = (softmax(mean + draws, axis=1) @ ROWS[own].T).prod(axis=1)
    offsets, shares = np.zeros((2, n_chains, 3), dtype=np.float32)
    starts, steps = 4 * np.arange(n_chains + 1), np.full(n_chains, 30)
    slice_chains(offsets, starts, np.tile(own, n_chains), ROWS, mean, draws, steps, rng, shares)
    np.testing.assert_allclose(offsets.mean(axis=0), np.average(draws, axis=0, weights=weights), atol=0.1)
    np.testing.assert_allclose(np.cov(offsets.T), np.cov(draws.T, aweights=weights), atol=0.15)
    np.testing.assert_allclose(shares, softmax(mean + offsets, axis=1), atol=1e-5)


def test_responsibilities_follow_bayes_rule():
    shares, scales = np.random.default_rng(0).random((2, 2, 3), dtype=np.float32)
    terms, owners = np.array([0, 2, 1], dtype=np.int32), [0, 0, 1]
    scaled, counts = np.empty((3, 3), dtype=np.float32), np.empty((2, 3), dtype=np.float32)
    responsibilities(shares, np.array([0, 2, 3]), terms, ROWS, scales, scaled, counts)
    phi = softmax(np.log(ROWS[terms] * shares[owners]), axis=1)
    np.testing.assert_allclose(scaled, phi * scales[owners], rtol=1e-5)
    np.testing.assert_allclose(counts, [phi[0] + phi[1], phi[2]], rtol=1e-5)


def test_loadings_reach_the_posterior_that_a_grid_gives():
    rng, observed, precision, mean, variance = np.random.default_rng(0), 0.4, 20.0, 0.5, 0.1
    grid = np.append(np.linspace(-1, 1, 400) * np.sqrt(MOST_SHARED), 0)
    prior = np.append(norm.pdf(grid[:-1], mean, np.sqrt(variance)) * (grid[1] - grid[0]), 1)
    products = np.outer(grid, grid)
    posterior = np.outer(prior, prior) * np.exp(-precision * (observed - products) ** 2 / 2)
    loadings, apart = np.zeros((1, 2), dtype=np.float32), 1 - np.eye(2, dtype=np.float32)
    residual, priors, drawn = observed * apart, (np.zeros(1), np.array([mean]), np.array([variance])), []
    for noise in zip(rng.logistic(size=(20_000, 1, 2)), rng.normal(size=(20_000, 1, 2)), strict=True):
        sweep_loadings(loadings, residual, precision * apart, *priors, *noise)
        drawn.append(loadings.prod())
    assert abs(np.mean(drawn) - np.average(products, weights=posterior)) < 0.015
    assert abs(residual[0, 1] - (observed - drawn[-1])) < 1e-3
