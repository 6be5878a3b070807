"""Collapsed Gibbs sampling for PhraseLDA, where the words of a clique share a topic. With one word each it is LDA."""

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.drawing import draw, redraw, uniform
from topicweft.kernels.vectors import IN_PLACE, f32, prefetch, u64

_AHEAD = 3


@kernel(**IN_PLACE)
def _weigh_clique(
    words: np.ndarray,
    word_counts: np.ndarray,
    own: np.ndarray,
    totals: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    chances: np.ndarray,
) -> np.float32:
    """The chance of each word in turn, given that those before it took the topic too. Returns the sum."""
    total = f32(1)
    for k in range(len(chances)):
        chances[k] = 1
    for j in range(len(words)):
        word_prior = beta
        for earlier in range(j):
            word_prior += f32(words[earlier] == words[j])
        row, prior_total = word_counts[words[j]], f32(len(word_counts)) * beta + f32(j)
        scale, total = f32(1) / total, f32(0)  # keeps a long clique within float32
        for k in range(len(chances)):
            chance = (row[k] + word_prior) * (own[k] + f32(j) + alpha[k]) / (f32(totals[k]) + prior_total)
            chances[k] *= scale * chance
            total += chances[k]
    return total


@kernel(**IN_PLACE)
def sweep_cliques(
    words: np.ndarray,
    clique_starts: np.ndarray,
    document_starts: np.ndarray,
    topics: np.ndarray,
    word_counts: np.ndarray,
    document_counts: np.ndarray,
    totals: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    seed: np.uint64,
    work: np.ndarray,
) -> None:
    """Draw the topic of each clique in turn from its exact conditional.

    Clique c is words[clique_starts[c]:clique_starts[c + 1]], and `document_starts` indexes the cliques. The counts are
    float32 (V, K) and (D, K), and int32 (K,), without priors. `work` is float32 (2, K + LANES) scratch space.
    """
    factors, chances, sums = work[0, : len(totals)], work[1, : len(totals)], work[1]
    prior_total = f32(len(word_counts)) * beta
    for d in range(len(document_counts)):
        own = document_counts[d]
        for k in range(len(factors)):
            factors[k] = (own[k] + alpha[k]) / (f32(totals[k]) + prior_total)
        for clique in range(u64(document_starts[d]), u64(document_starts[d + 1])):
            first, end, old = clique_starts[clique], clique_starts[clique + u64(1)], u64(topics[clique])
            size, fraction = end - first, uniform(seed, clique)
            prefetch(word_counts[u64(words[u64(min(end + _AHEAD, len(words) - 1))])])
            if size == 1:
                row = word_counts[u64(words[u64(first)])]
                without = (own[old] - f32(1) + alpha[old]) / (f32(totals[old] - 1) + prior_total)
                stay = (row[old] - f32(1) + beta) * without
                new = u64(redraw(row, beta, factors, np.int64(old), stay, fraction, sums))
                if new == old:
                    continue
                row[old] -= f32(1)
                row[new] += f32(1)
                own[old] -= f32(1)
                totals[old] -= 1
            else:
                for i in range(first, end):
                    word_counts[words[i], old] -= f32(1)
                own[old] -= f32(size)
                totals[old] -= size
                total = _weigh_clique(words[first:end], word_counts, own, totals, alpha, beta, chances)
                new = u64(draw(chances, fraction * total, np.int64(old)))
                for i in range(first, end):
                    word_counts[words[i], new] += f32(1)
            topics[clique] = new
            own[new] += f32(size)
            totals[new] += size
            factors[old] = (own[old] + alpha[old]) / (f32(totals[old]) + prior_total)
            factors[new] = (own[new] + alpha[new]) / (f32(totals[new]) + prior_total)
