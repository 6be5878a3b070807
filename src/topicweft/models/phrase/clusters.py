"""Group unit rows into clusters that hardly depend on the seed, and say how well a grouping follows a graph."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from topicweft.arrays.matrices import unit_length

_FINE_PASSES, _PASSES = 4, 8


def members_of(clusters: np.ndarray, n_clusters: int) -> sparse.csr_array:
    """(K, D) ones. A document in cluster -1 is in none."""
    placed = np.flatnonzero(clusters >= 0)
    ones = np.ones(len(placed), dtype=np.float32)
    return sparse.csr_array((ones, (clusters[placed], placed)), shape=(n_clusters, len(clusters)))


def k_means(places: np.ndarray, clusters: np.ndarray, n_clusters: int, n_passes: int = _PASSES) -> np.ndarray:
    """Spherical k-means from these clusters."""
    for _ in range(n_passes):
        before, clusters = clusters, (places @ unit_length(members_of(clusters, n_clusters) @ places).T).argmax(axis=1)
        if np.array_equal(before, clusters):
            break
    return clusters


def fine_clusters(places: np.ndarray, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """Up to so many, around rows that are drawn at random. They are numbered from 0 with no gap."""
    drawn = places[rng.permutation(len(places))[:n_clusters]]
    clusters = k_means(places, (places @ drawn.T).argmax(axis=1), len(drawn), _FINE_PASSES)
    return np.unique(clusters, return_inverse=True)[1]


def coarse_clusters(places: np.ndarray, fine: np.ndarray, sizes: Sequence[int]) -> Iterator[np.ndarray]:
    """For each size, from the largest down: the fine clusters merged to so many, and then improved.

    K-means from K random rows often spends two clusters on one subject, and has none left for another.
    """
    weights = np.bincount(fine).astype(float)
    centres = members_of(fine, len(weights)) @ places / weights[:, None]
    for size, groups in zip(sizes, ward_merges(centres @ centres.T, weights, sizes), strict=True):
        yield k_means(places, groups[fine], size, _PASSES if len(sizes) == 1 else 2)


def ward_merges(products: np.ndarray, weights: np.ndarray, sizes: Sequence[int]) -> Iterator[np.ndarray]:
    """Each point's group, at each of these falling sizes, by Ward's method. It spends the points' inner `products`."""
    groups, n_groups = np.arange(len(weights)), len(weights)
    apart = np.triu(np.ones(products.shape, dtype=bool), 1)

    def costs_of(one: slice) -> np.ndarray:
        distances = np.add.outer(np.diag(products)[one], np.diag(products)) - 2 * products[one]
        return distances * np.outer(weights[one], weights) / np.add.outer(weights[one], weights)

    costs = np.where(apart, costs_of(slice(None)), np.inf)
    for size in sizes:
        while n_groups > size:
            kept, lost = np.unravel_index(costs.argmin(), costs.shape)
            weights[kept] += weights[lost]
            for view in (products, products.T):
                view[kept] += weights[lost] / weights[kept] * (view[lost] - view[kept])
            apart[lost] = apart[:, lost] = False
            costs[lost] = costs[:, lost] = np.inf
            new = costs_of(slice(kept, kept + 1))[0]
            costs[kept], costs[:, kept] = np.where(apart[kept], new, np.inf), np.where(apart[:, kept], new, np.inf)
            groups[groups == lost] = kept
            n_groups -= 1
        yield np.unique(groups, return_inverse=True)[1].astype(np.int32)


def consensus(runs: Sequence[np.ndarray], n_clusters: int) -> np.ndarray:
    """The clusters that agree best with all of these: k-means on the runs' verdicts, started from each run."""
    verdicts = sparse.csr_array(sparse.vstack([members_of(run, n_clusters) for run in runs]).T)

    def settle(clusters: np.ndarray) -> tuple[float, np.ndarray]:
        for _ in range(_FINE_PASSES):
            likeness = verdicts @ unit_length((members_of(clusters, n_clusters) @ verdicts).toarray()).T
            clusters = likeness.argmax(axis=1)
        return float(likeness.max(axis=1).sum()), clusters

    return max(map(settle, runs), key=lambda found: found[0])[1]


def modularity(graph: sparse.csr_array, clusters: np.ndarray, resolutions: np.ndarray) -> np.ndarray:
    """The share of the graph's weight that lies within clusters, less the share that would by chance (Newman 2006).

    There is one for each resolution, which is the weight of that chance. A higher one favours smaller clusters.
    """
    members = members_of(clusters, clusters.max() + 1)
    between = (members @ graph @ members.T).toarray().astype(float)
    between /= max(between.sum(), 1e-30)
    return np.trace(between) - resolutions * (between.sum(axis=1) ** 2).sum()
