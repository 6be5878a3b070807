"""A prior of sparse factors, which takes the noise out of a correlation matrix."""

import numpy as np

from topicweft.kernels.ctm.monte_carlo import sweep_loadings

_MOST_FACTORS = 100
# A factor's loadings are alike, and usually large. The prior weighs as this many loadings, so weak factors can form.
_USUAL_LOADING, _USUAL_WEIGHT, _USUAL_SPREAD = 0.85, 0.3, 0.02


def no_loadings(n_topics: int) -> np.ndarray:
    """(factors, K) loadings that give the identity."""
    return np.zeros((min(n_topics // 2 + 2, _MOST_FACTORS), n_topics), dtype=np.float32)


def denoise_correlation(
    noisy: np.ndarray, precisions: np.ndarray, loadings: np.ndarray, rng: np.random.Generator, n_sweeps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior mean of a correlation matrix seen through noise of known `precisions`, and the chain's `loadings`.

    The prior is a factor model in which each factor learns how many topics it touches and how strongly. So it has room
    for broad themes and for single pairs, keeps what the data show clearly, and gives zero where they show nothing.
    """
    n_topics = len(noisy)
    loadings = loadings.copy()
    weights = (precisions * (1 - np.eye(n_topics))).astype(np.float32)
    residual = (noisy - loadings.T @ loadings).astype(np.float32)
    total = np.zeros_like(noisy)
    for _ in range(n_sweeps):
        noise = rng.logistic(size=loadings.shape), rng.standard_normal(loadings.shape)
        sweep_loadings(loadings, residual, weights, *_draw_factor_priors(loadings, rng), *noise)
        total += loadings.T @ loadings
    correlation = total / n_sweeps
    np.fill_diagonal(correlation, 1)
    return correlation, loadings


def _draw_factor_priors(loadings: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each factor's log odds of touching a topic (beta prior), and its loadings' mean and variance (normal-gamma)."""
    used = np.count_nonzero(loadings, axis=1)
    log_odds = np.log(rng.gamma(1 + used) / rng.gamma(loadings.shape[1] + 1 - used))
    weight = used + _USUAL_WEIGHT
    centres = (loadings.sum(axis=1) + _USUAL_WEIGHT * _USUAL_LOADING) / weight
    scatter = np.square(loadings).sum(axis=1) + _USUAL_WEIGHT * _USUAL_LOADING**2 - weight * centres**2
    spreads = (_USUAL_SPREAD + scatter / 2) / rng.gamma(1.5 + used / 2)
    return log_odds, rng.normal(centres, np.sqrt(spreads / weight)), spreads
