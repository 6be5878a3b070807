"""Find listed phrases in running text."""

import numpy as np

from topicweft.kernels.simd.compiling import in_place


def choose_matches(
    ids: np.ndarray,
    joined: np.ndarray,
    edge_starts: np.ndarray,
    edge_words: np.ndarray,
    node_phrases: np.ndarray,
    values: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """(N,) int32: the phrase that starts at each token, or -1. Matches do not overlap, and have the most value in all.

    The phrases form a trie. The edges out of node n are edge_starts[n]:edge_starts[n + 1], sorted by word, and edge e
    leads to node e + 1. `node_phrases` is the phrase that ends at a node, or -1. Words that start a phrase are
    numbered first, so the root needs no search.
    """
    chosen, best = np.full(len(ids), -1, dtype=np.int32), np.zeros(len(ids) + 1, dtype=np.int64)
    _choose(ids, joined, edge_starts, edge_words, node_phrases, values, lengths, best, chosen)
    return chosen


@in_place()
def _choose(
    ids: np.ndarray,
    joined: np.ndarray,
    edge_starts: np.ndarray,
    edge_words: np.ndarray,
    node_phrases: np.ndarray,
    values: np.ndarray,
    lengths: np.ndarray,
    best: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """`best` is the most value from each token to the end of its unbroken run."""
    n_tokens = len(ids)
    for first in range(n_tokens - 1, -1, -1):
        if first + 1 < n_tokens and joined[first + 1]:
            best[first] = best[first + 1]
        node, end = 0, first
        while ids[end] >= 0:
            low, high = edge_starts[node], edge_starts[node + 1]
            if not node:
                low = high = min(ids[end], high)
            while low < high:
                middle = (low + high) >> 1
                if edge_words[middle] < ids[end]:
                    low = middle + 1
                else:
                    high = middle
            if low == edge_starts[node + 1] or edge_words[low] != ids[end]:
                break
            node, end = low + 1, end + 1
            goes_on = end < n_tokens and joined[end]
            phrase = node_phrases[node]
            if phrase >= 0:
                value = values[phrase] + (best[end] if goes_on else 0)
                if value >= best[first]:
                    best[first], chosen[first] = value, phrase
            if not goes_on:
                break
    end = 0
    for first in range(n_tokens):
        if first < end:
            chosen[first] = -1
        elif chosen[first] >= 0:
            end = first + lengths[chosen[first]]
