"""Count the terms in runs of tokens, such as sentences, and tell which runs are equal."""

from typing import Any

import numpy as np
from scipy import sparse

from topicweft.runtime.threads import map_runs


def number_runs(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Give equal runs of values equal numbers, from 0 in order of first appearance. It compares 64-bit hashes."""

    def hash_runs(first: int, end: int) -> np.ndarray:
        own = starts[first : end + 1] - starts[first]
        places = np.arange(own[-1]) - np.repeat(own[:-1], np.diff(own))
        sums = np.zeros(own[-1] + 1, dtype=np.uint64)
        np.cumsum(scramble(((places + 1) << 32 | values[starts[first] : starts[end]]).view(np.uint64)), out=sums[1:])
        return np.diff(sums[own])

    _, firsts, numbers = np.unique(np.concatenate(map_runs(hash_runs, starts)), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]


def scramble(values: np.ndarray) -> np.ndarray:
    """A fixed permutation of the 64-bit integers that looks random (SplitMix64's last step)."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def count_matrix(ids: np.ndarray, starts: np.ndarray, n_terms: int) -> sparse.csr_array:
    """Counts with a row for each run of `ids`. Negative ids are unknown terms, and are left out."""
    blocks = map_runs(lambda first, end: _count(ids, starts[first : end + 1], n_terms), starts)
    return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")


def _count(ids: np.ndarray, starts: np.ndarray, n_terms: int) -> sparse.csr_array:
    """Sorting whole numbers is several times as fast as SciPy's `sum_duplicates`."""
    n_rows = len(starts) - 1
    kind: Any = np.uint32 if (n_rows + 1) * (n_terms + 1) < 1 << 32 else np.int64
    row_keys = np.arange(n_rows + 1, dtype=kind) * kind(n_terms)
    ids = ids[starts[0] : starts[-1]]
    keys = np.repeat(row_keys[:-1], np.diff(starts)) + ids.astype(kind)
    keys = np.sort(keys[ids >= 0] if ids.min(initial=0) < 0 else keys)
    is_edge = np.ones(len(keys) + 1, dtype=bool)
    is_edge[1:-1] = keys[1:] != keys[:-1]
    edges = np.flatnonzero(is_edge)
    keys, index = keys[edges[:-1]], np.int32 if len(keys) < 1 << 31 else np.int64
    pointers = np.searchsorted(keys, row_keys)
    columns = (keys - np.repeat(row_keys[:-1], np.diff(pointers))).astype(index)
    return sparse.csr_array((np.diff(edges).astype(np.int32), columns, pointers.astype(index)), (n_rows, n_terms))
