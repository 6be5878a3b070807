"""Do the edges of a topic graph recur in other documents?"""

from typing import NamedTuple

import numpy as np

EDGE_THRESHOLD = 0.3
RECURRENCE_THRESHOLD = 0.15


class Recurrence(NamedTuple):
    edges: tuple[int, int]  # in each half
    recurring: float  # the share of both halves' edges that the other half has too; NaN without edges


def pair_values(matrix: np.ndarray) -> np.ndarray:
    """One entry for each pair of topics."""
    return matrix[np.triu_indices(len(matrix), 1)]


def split_in_halves(groups: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of two random halves. A group of near-duplicates stays whole, or its edges would recur for free."""
    distinct, members = np.unique(groups, return_inverse=True)
    in_first = (np.random.default_rng(seed).permutation(len(distinct)) % 2 == 0)[members]
    return np.flatnonzero(in_first), np.flatnonzero(~in_first)


def edge_recurrence(first: np.ndarray, second: np.ndarray) -> Recurrence:
    """Compare the (K, K) correlations that two halves of a corpus give for the same topics, in both directions."""
    values = np.array([pair_values(first), pair_values(second)])
    is_edge = values > EDGE_THRESHOLD
    recurs = (values[::-1] > RECURRENCE_THRESHOLD)[is_edge]
    return Recurrence((int(is_edge[0].sum()), int(is_edge[1].sum())), float(recurs.mean()) if len(recurs) else np.nan)
