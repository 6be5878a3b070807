"""Gibbs sweeps of LDA, over cliques of words or over weighted counts.

Without a word's own counts, its topic is k with a chance in proportion to

    (word_counts[w, k] + beta) * (document_counts[d, k] + alpha[k]) / (totals[k] + V * beta)

The part that does not depend on the word is kept for each document in `factors`.
"""

from typing import NamedTuple

import numpy as np

from topicweft.kernels.simd.compiling import in_place
from topicweft.kernels.simd.lanes import (
    LANES,
    Lanes,
    count_up_to,
    lane,
    load,
    load_rest,
    running_sums,
    spread,
    store,
    without_lane,
)
from topicweft.kernels.simd.vectors import f32, prefetch, set_product, u64

Index = int | np.int64

AHEAD = 3  # how many words ahead a row of counts is prefetched


@in_place()
def uniform(seed: np.uint64, place: int) -> np.float32:
    """Number `place` of a SplitMix64 stream, in [0, 1). It needs no state."""
    bits = seed + u64(place) * u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return f32(np.int32(bits >> u64(40))) * f32(2.0**-24)


@in_place()
def draw(chances: np.ndarray, target: np.float32, likely: Index) -> Index:
    """Draw an index of `chances`, given a `target` uniform up to their sum. `likely` is tried first, and zeroed."""
    left = target - chances[likely]
    if left < 0:
        return likely
    chances[likely] = 0
    place = 0
    while place + 8 < len(chances):
        c = chances[place : place + 8]
        block = ((c[0] + c[1]) + (c[2] + c[3])) + ((c[4] + c[5]) + (c[6] + c[7]))
        if left < block:
            break
        left, place = left - block, place + 8
    rest = chances[place : min(place + 7, len(chances) - 1)]
    for i in range(len(rest)):
        left -= rest[i]
        place += int(left >= 0)
    return place


@in_place()
def _chances(counts: np.ndarray, priors: Lanes, factors: np.ndarray, first: int) -> Lanes:
    return (load(counts, first) + priors) * load(factors, first)


@in_place()
def redraw(
    counts: np.ndarray,
    prior: np.float32,
    factors: np.ndarray,
    old: Index,
    stay: np.float32,
    fraction: np.float32,
    sums: np.ndarray,
) -> Index:
    """Draw k with chance (counts[k] + prior) * factors[k], but `old` with chance `stay`. `fraction` is uniform.

    Most words keep their topic, and those cost one vector sum. The rest pick a lane, then search its running sums,
    for which `sums` is scratch space of LANES more than the counts.
    """
    priors, end, running = spread(prior), len(factors) & -LANES, spread(f32(0))
    for k in range(0, end, LANES):
        store(sums, k, running)
        running = running + without_lane(_chances(counts, priors, factors, k), old - k)
    store(sums, end, running)
    running = running + without_lane((load_rest(counts, end) + priors) * load_rest(factors, end), old - end)
    across = running_sums(running)
    left = fraction * (lane(across, LANES - 1) + stay) - stay
    if left < 0:
        return old
    new = chosen = min(count_up_to(across, left), LANES - 1)
    left -= lane(across, chosen - 1) if chosen else f32(0)
    for k in range(chosen + LANES, len(factors), LANES):
        new += LANES * int(sums[u64(k)] <= left)
    return min(new, len(factors) - 1)


@in_place()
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


@in_place()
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
            prefetch(word_counts[u64(words[u64(min(end + AHEAD, len(words) - 1))])])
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


class Entries(NamedTuple):
    """E terms with their weights, in R runs that each belong to one document."""

    documents: np.ndarray  # (R,) int64
    starts: np.ndarray  # (R + 1,) int64
    terms: np.ndarray  # (E,) int32
    weights: np.ndarray  # (E,) float32
    topics: np.ndarray  # (E,) int32


@in_place()
def sweep_entries(
    entries: Entries,
    term_counts: np.ndarray,
    term_prior: np.float32,
    document_counts: np.ndarray,
    totals: np.ndarray,
    seed: np.uint64,
    work: np.ndarray,
) -> None:
    """Draw each entry's topic again. `term_counts` is (terms, K). The (D, K) and (K,) counts include their priors.

    `work` is (3, K + LANES) scratch space. All but `totals` are float32.
    """
    documents, starts, terms, weights, topics = entries
    factors, inverses, sums = work[0, : len(totals)], work[1, : len(totals)], work[2]
    for k in range(len(totals)):
        inverses[k] = 1 / totals[k]
    for run in range(len(documents)):
        own = document_counts[u64(documents[run])]
        prefetch(document_counts[u64(documents[min(run + 1, len(documents) - 1)])])
        set_product(factors, f32(1), own, inverses)
        for i in range(u64(starts[run]), u64(starts[run + 1])):
            prefetch(term_counts[u64(terms[min(i + u64(AHEAD), u64(len(terms) - 1))])])
            row, weight, old = term_counts[u64(terms[i])], weights[i], u64(topics[i])
            stay = (row[old] - weight + term_prior) * (own[old] - weight) / f32(totals[old] - weight)
            new = u64(redraw(row, term_prior, factors, np.int64(old), stay, uniform(seed, i), sums))
            if new == old:
                continue
            topics[i] = new
            for topic in (old, new):
                weight = -weight  # out of the old topic, then into the new
                row[topic] += weight
                own[topic] += weight
                totals[topic] += weight
                inverses[topic] = f32(1) / f32(totals[topic])
                factors[topic] = own[topic] * inverses[topic]
