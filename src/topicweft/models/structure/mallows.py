"""The generalized Mallows model over orders of K topics, whose canonical order is 0, 1, 2 and so on.

An order is its K inversion counts: count j is the number of greater topics that come before topic j. The counts are
independent, and count j has probability in proportion to exp(-rho[j] * count). The last is always 0.
"""

from functools import cache
from itertools import product
from math import factorial

import numpy as np

from topicweft.models.structure.chain import normalised

_RHO_GRID = np.arange(0.0025, 10, 0.005)


def inversion_probabilities(rho: np.ndarray) -> np.ndarray:
    """(K, K): row j is the distribution of count j."""
    counts = np.arange(len(rho))
    return normalised(np.exp(-rho[:, None] * counts) * (counts[:, None] + counts < len(rho)))


def count_inversions(orders: np.ndarray) -> np.ndarray:
    """(P, K) counts of (P, K) orders."""
    places = orders.argsort(axis=1)
    return np.stack([(places[:, j + 1 :] < places[:, j, None]).sum(axis=1) for j in range(orders.shape[1])], axis=1)


def orders_from_inversions(counts: np.ndarray) -> np.ndarray:
    places = counts.copy()
    for j in reversed(range(counts.shape[1])):  # insert the topics from the greatest down
        places[:, j + 1 :] += places[:, j + 1 :] >= places[:, j, None]
    return places.argsort(axis=1)


def sample_orders(rho: np.ndarray, n_orders: int, rng: np.random.Generator) -> np.ndarray:
    counts = [rng.choice(len(rho), n_orders, p=row) for row in inversion_probabilities(rho)]
    return orders_from_inversions(np.stack(counts, axis=1))


def weighted_orders(rho: np.ndarray, most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Orders and weights that stand for the distribution: exactly if `most` are enough, else by as many draws."""
    if factorial(len(rho)) <= most:
        counts = np.array(list(product(*map(range, range(len(rho), 0, -1)))))
        return orders_from_inversions(counts), inversion_probabilities(rho)[np.arange(len(rho)), counts].prod(axis=1)
    orders, times = np.unique(sample_orders(rho, most, np.random.default_rng(seed)), axis=0, return_counts=True)
    return np.ascontiguousarray(orders), times / most


def sample_rho(inversions: np.ndarray, n_orders: float, rng: np.random.Generator) -> np.ndarray:
    """Draw from the posterior on a fine grid, given (K,) counts summed over `n_orders` orders, the prior's too."""
    log_posterior = -inversions[:, None] * _RHO_GRID - n_orders * _log_normalisers(len(inversions))
    return _RHO_GRID[(log_posterior + rng.gumbel(size=log_posterior.shape)).argmax(axis=1)]


@cache
def _log_normalisers(n_topics: int) -> np.ndarray:
    return np.log(np.expm1(-np.arange(n_topics, 0, -1)[:, None] * _RHO_GRID) / np.expm1(-_RHO_GRID))
