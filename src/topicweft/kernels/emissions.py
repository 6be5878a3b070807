"""From the N terms of S sentences to scores for H states, and from posteriors back to counts of V terms.

`words` is (N,) and `sentence_starts` (S + 1,). Tables are (V, H), so that a term's row lies together.
"""

import numpy as np

from topicweft.kernels.compiling import VECTOR_MATH, kernel
from topicweft.kernels.simd import LANES, load_rest, spread
from topicweft.kernels.vectors import IN_PLACE, prefetch_from, store_some, u64

_AHEAD = 16  # tokens
_FACTORS_A_LOG = 24  # factors stay below 1e12, so this many cannot overflow


def sum_rows(words: np.ndarray, sentence_starts: np.ndarray, table: np.ndarray) -> np.ndarray:
    """(S, H): the sum of each sentence's rows of `table`."""
    sums = np.empty((len(sentence_starts) - 1, table.shape[1]))
    _set_sums(words, sentence_starts, np.ascontiguousarray(table, dtype=float), sums)
    return sums


@kernel(**IN_PLACE)
def _set_sums(words: np.ndarray, sentence_starts: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    """Up to three blocks of columns share a loop, since sentences are short and each loop's end is a surprise."""
    last = u64(len(words) - 1)
    for h in range(0, table.shape[1], 3 * LANES):
        is_wide = table.shape[1] - h > LANES
        for s in range(len(sums)):
            left = middle = right = spread(0.0)
            for token in range(u64(sentence_starts[s]), u64(sentence_starts[s + 1])):
                row, soon = table[u64(words[token])], table[u64(words[min(token + u64(_AHEAD), last)])]
                prefetch_from(soon, h)
                left = left + load_rest(row, h)
                if is_wide:
                    prefetch_from(soon, h + LANES)
                    prefetch_from(soon, h + 2 * LANES)
                    middle, right = middle + load_rest(row, h + LANES), right + load_rest(row, h + 2 * LANES)
            store_some(sums[s], h, left)
            if is_wide:
                store_some(sums[s], h + LANES, middle)
                store_some(sums[s], h + 2 * LANES, right)


@kernel()
def shares_elsewhere(
    words: np.ndarray, sentence_starts: np.ndarray, document_starts: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """(N,): each token's frequency in the other sentences of its document; in `background` if they hold nothing."""
    counts = np.zeros(len(background), np.int64)
    shares = np.empty(len(words))
    for d in range(len(document_starts) - 1):
        first, stop = sentence_starts[document_starts[d]], sentence_starts[document_starts[d + 1]]
        for token in range(first, stop):
            counts[words[token]] += 1
        for s in range(document_starts[d], document_starts[d + 1]):
            begin, end = sentence_starts[s], sentence_starts[s + 1]
            n_others = stop - first - (end - begin)
            for token in range(begin, end):
                counts[words[token]] -= 1
            for token in range(begin, end):
                shares[token] = counts[words[token]] / n_others if n_others else background[words[token]]
            for token in range(begin, end):
                counts[words[token]] += 1
        for token in range(first, stop):
            counts[words[token]] = 0
    return shares


@kernel(fastmath=VECTOR_MATH)
def mixed_emissions(
    words: np.ndarray, sentence_starts: np.ndarray, odds: np.ndarray, table: np.ndarray, own: np.ndarray
) -> np.ndarray:
    """(S, H): the sum of log(1 + odds * table[word]) over each sentence's tokens, which each have their own odds.

    A token's share in a state is r / (1 + r), with r = odds * table[word]. The (S, H) `own` times that share is first
    taken out of the table, so that a sentence can be judged without what it added itself.
    """
    n_states = table.shape[1]
    logs = np.zeros((len(sentence_starts) - 1, n_states))
    products = np.empty(n_states)
    for s in range(len(logs)):
        for first in range(sentence_starts[s], sentence_starts[s + 1], _FACTORS_A_LOG):
            for h in range(n_states):
                products[h] = 1
            for token in range(first, min(first + _FACTORS_A_LOG, sentence_starts[s + 1])):
                word, odd = words[token], odds[token]
                for h in range(n_states):
                    ratio = odd * table[word, h]
                    products[h] *= 1 + ratio * max(1 - odd * own[s, h] / (1 + ratio), 0.0)
            for h in range(n_states):
                logs[s, h] += np.log(products[h])
    return logs


@kernel(fastmath=VECTOR_MATH)
def mixed_counts(
    words: np.ndarray, sentence_starts: np.ndarray, odds: np.ndarray, table: np.ndarray, posteriors: np.ndarray
) -> np.ndarray:
    """(V, H): how often each state itself gave each term, under the mixture of `mixed_emissions`."""
    counts = np.zeros(table.shape)
    for s in range(len(posteriors)):
        for token in range(sentence_starts[s], sentence_starts[s + 1]):
            word, odd = words[token], odds[token]
            for h in range(table.shape[1]):
                ratio = odd * table[word, h]
                counts[word, h] += posteriors[s, h] * ratio / (1 + ratio)
    return counts
