"""PhraseCTM+'s start: find the subjects of whole documents, and how many there are."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from topicweft.arrays.matrices import unit_length
from topicweft.models.phrase.clusters import coarse_clusters, consensus, fine_clusters, members_of, modularity
from topicweft.models.phrase.evidence import Reading, Subjects, combined, learn_subjects, raw_scores
from topicweft.models.phrase.neighbours import Neighbourhood, find_neighbourhood
from topicweft.runtime.threads import map_together

USUAL_SIZES = (*range(2, 21), *range(22, 41, 2), *range(45, 61, 5), 70, 80, 90, 100)

_NEIGHBOURED, _FOR_EACH_SUBJECT, _MOST_NEIGHBOURED = 6000, 60, 15_000  # documents, which are compared pair by pair
_DOCUMENTS_A_SUBJECT = 8  # at least, where the data choose
_BANDS = (8, 20, 45)
_RESOLUTIONS, _MANY = np.array([1.0, 2.0]), 10
_RUNS = 8
_REFINEMENTS = 10
_SEED_PULL = 1.0  # standard deviations


class Found(NamedTuple):
    subjects: Subjects
    clusters: np.ndarray  # (D,)
    sizes_tried: list[dict[str, Any]] | None  # each one's `n_topics`, `modularity` and whether it was `chosen`


def find_subjects(
    reading: Reading, sizes: Sequence[int], seeds: np.ndarray | None, seed: int, n_threads: int | None
) -> Found:
    """The best of these numbers of subjects. `seeds` is (D, S): the weight of the first S subjects' seed words."""
    rng, n_documents = np.random.default_rng(seed), len(reading.known)
    n_drawn = np.clip(_FOR_EACH_SUBJECT * max(sizes), _NEIGHBOURED, _MOST_NEIGHBOURED)
    drawn = np.sort(rng.permutation(n_documents)[:n_drawn])
    some = reading.take(drawn)
    vectors = None if some.vectors is None else unit_length(some.vectors - some.vectors.mean(axis=0))
    n_axes = _axes_for(max(sizes))[len(sizes) == 1]
    near = find_neighbourhood(some.words, vectors, n_axes, rng, n_threads)
    n_subjects, tried = (sizes[0], None) if len(sizes) == 1 else _choose_size(near, sizes, seed, n_threads)

    clusters = np.full(n_documents, -1)
    clusters[drawn] = _cluster(near, n_subjects, seed, n_threads)
    if seeds is not None:
        seeds = np.minimum(seeds / [np.median(column[column > 0]) if column.any() else 1 for column in seeds.T], 1)
        clusters = _steer(clusters, seeds, n_subjects)
    return Found(*_refine(reading, clusters, n_subjects, seeds, near.trust), tried)


def usual_sizes(n_documents: int, fewest: int) -> list[int]:
    most = max(3, n_documents // _DOCUMENTS_A_SUBJECT)
    return sorted({max(size, fewest) for size in USUAL_SIZES if size <= most})


def _axes_for(n_subjects: int) -> tuple[int, int]:
    """Too many axes let a passing story split a subject, and too few lose a small one. So runs differ in them."""
    return 3 * n_subjects // 2 + 3, min(3 * n_subjects, 2 * n_subjects + 50) + 3


def _choose_size(
    near: Neighbourhood, sizes: Sequence[int], seed: int, n_threads: int | None
) -> tuple[int, list[dict[str, Any]]]:
    """The number of clusters that keeps most neighbours together, beyond chance."""
    # Sizes within a factor of two or so share their views and their fine clusters.
    bands = [list(band) for _, band in groupby(sorted(sizes, reverse=True), lambda size: bisect_left(_BANDS, size))]
    runs = [(band, view) for band in bands for view in near.views(_axes_for(band[0])[0])]

    def scores(number: int) -> list[np.ndarray]:
        band, places = runs[number]
        fine = fine_clusters(places, 3 * band[0] // 2 + 20, np.random.default_rng([seed, 1, number]))
        return [modularity(near.graph, clusters, _RESOLUTIONS) for clusters in coarse_clusters(places, fine, band)]

    found = map_together(scores, range(len(runs)), n_threads)
    means, finer = np.vstack([np.mean(pair, axis=0) for pair in zip(found[::2], found[1::2], strict=True)])[::-1].T
    # Among many subjects, modularity joins any two that share a few links. Vectors link related subjects the most.
    if near.vectors is not None and sorted(sizes)[means.argmax()] >= _MANY:
        means = finer
    rows = list(zip(sorted(sizes), means.tolist(), strict=True))
    best = rows[int(means.round(6).argmax())][0]
    return best, [{"n_topics": size, "modularity": score, "chosen": size == best} for size, score in rows]


def _cluster(near: Neighbourhood, n_subjects: int, seed: int, n_threads: int | None) -> np.ndarray:
    views = [view for n_axes in _axes_for(n_subjects) for view in near.views(n_axes)]

    def run(number: int) -> np.ndarray:
        places = views[number % len(views)]
        fine = fine_clusters(places, 2 * n_subjects + 20, np.random.default_rng([seed, 2, number]))
        return next(coarse_clusters(places, fine, [n_subjects]))

    return consensus(map_together(run, range(_RUNS), n_threads), n_subjects)


def _steer(clusters: np.ndarray, seeds: np.ndarray, n_subjects: int) -> np.ndarray:
    """Each seeded subject comes first, with the documents that are richest in its seeds.

    It takes the place of the cluster that is most like it, and keeps that cluster's documents if it is like it at all.
    """
    from scipy.optimize import linear_sum_assignment

    members = members_of(clusters, n_subjects)
    sizes = np.maximum(members.sum(axis=1), 1)
    rates = (members @ seeds).T / sizes
    seeded, taken = linear_sum_assignment(rates * np.sqrt(sizes) / np.linalg.norm(seeds, axis=0).clip(1)[:, None], True)
    numbers = np.full(n_subjects + 1, -1)
    numbers[np.delete(np.arange(n_subjects), taken)] = np.arange(len(seeded), n_subjects)
    numbers[taken] = np.where(rates[seeded, taken] > seeds.mean(axis=0), seeded, -1)
    return np.where(seeds.max(axis=1) >= 1, seeds.argmax(axis=1), numbers[clusters])


def _refine(
    reading: Reading, clusters: np.ndarray, n_subjects: int, seeds: np.ndarray | None, trust: float
) -> tuple[Subjects, np.ndarray]:
    """Move each document to the subject that the others say it has. Half move at a time, or pairs would swap."""
    halves = [(rows, reading.take(rows)) for first in (0, 1) if len(rows := np.arange(first, len(clusters), 2))]
    for step in range(_REFINEMENTS):
        rows, half = halves[step % len(halves)]
        scores = raw_scores(learn_subjects(reading, clusters, n_subjects), half, clusters[rows])
        spreads = scores.var(axis=2).mean(axis=1)
        spreads[:2] *= 2 / trust**2 - 1  # which scales the usual score from words by `trust`
        merits = combined(scores, spreads)
        if seeds is not None:
            merits[:, : seeds.shape[1]] += _SEED_PULL * seeds[rows]
        sizes = np.bincount(clusters[clusters >= 0], minlength=n_subjects)
        merits[:, sizes == 0] = -np.inf
        moved = clusters.copy()
        moved[rows] = merits.argmax(axis=1)
        emptied = np.flatnonzero(np.bincount(moved[moved >= 0], minlength=n_subjects) == 0)
        clusters = np.where(np.isin(clusters, emptied), clusters, moved)
    return learn_subjects(reading, clusters, n_subjects)._replace(spreads=spreads), clusters
